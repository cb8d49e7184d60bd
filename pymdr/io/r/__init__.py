"""The one converter between R's objects and AnnData, through rpy2."""
