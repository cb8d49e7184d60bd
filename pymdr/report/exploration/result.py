from pymdr.exploration.result import ExplorationResult as ExplorationResult
