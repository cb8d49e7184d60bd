"""The sentences, figures and page of an exploration. A benchmark's report shares those on the samples."""
