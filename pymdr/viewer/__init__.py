"""The one page that every report fills: describe it with these classes, in plain text, and the viewer does the rest."""

from pymdr.viewer.blocks import Chart, Code, Column, Paragraph, Table, p_value
from pymdr.viewer.citations import cite, cited, software_sentence
from pymdr.viewer.page import Answering, Block, Page, Reportable, Section, input_facts
from pymdr.viewer.pictures import Picture, Pictures

__all__ = [
    "Answering",
    "Block",
    "Chart",
    "Code",
    "Column",
    "Page",
    "Paragraph",
    "Picture",
    "Pictures",
    "Reportable",
    "Section",
    "Table",
    "cite",
    "cited",
    "input_facts",
    "p_value",
    "software_sentence",
]
