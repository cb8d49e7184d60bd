"""A MkDocs hook that makes pages of the README and of the R vignette, so that neither is kept twice."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    readme = (ROOT / "README.md").read_text("utf-8").replace("](docs/", "](")
    readme = readme.replace("](r_wrapper/vignettes/pymdr.Rmd)", "](vignette.md)")
    vignette = (ROOT / "r_wrapper/vignettes/pymdr.Rmd").read_text("utf-8")
    vignette = "# pymdr in R\n" + re.sub(r"\A.*?include = FALSE\}.*?```\n", "", vignette, flags=re.DOTALL)
    files.append(File.generated(config, "index.md", content=readme))
    files.append(File.generated(config, "vignette.md", content=vignette.replace("```{r}", "```r")))
    return files
