from pymdr.benchmark.result import Result as Result
