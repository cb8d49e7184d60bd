from pymdr.viewer.page import Answering as Answering
