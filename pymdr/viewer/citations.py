"""What the methods paragraphs of all reports share: citations, versions, and the steps that made the values."""

from collections.abc import Mapping

from pymdr._support.wording import listed
from pymdr.findings.values import InputDescription
from pymdr.reducers import all_methods

_BARTENHAGEN = (
    "Bartenhagen et al. 2010",
    "Bartenhagen C, Klein HU, Ruckert C, Jiang X, Dugas M (2010). Comparative study of unsupervised dimension "
    "reduction techniques for the visualization of microarray gene expression data. BMC Bioinformatics 11:567. "
    "doi:10.1186/1471-2105-11-567",
)

# key: (as cited in the text, as listed below it). A reducer's key is its name.
_REFERENCES = {
    "bartenhagen": _BARTENHAGEN,
    "isomap_mod": _BARTENHAGEN,
    "pca": (
        "Hotelling 1933",
        "Hotelling H (1933). Analysis of a complex of statistical variables into principal components. Journal of "
        "Educational Psychology 24:417–441. doi:10.1037/h0071325",
    ),
    "kernel_pca": (
        "Schölkopf et al. 1998",
        "Schölkopf B, Smola A, Müller KR (1998). Nonlinear component analysis as a kernel eigenvalue problem. Neural "
        "Computation 10:1299–1319. doi:10.1162/089976698300017467",
    ),
    "isomap": (
        "Tenenbaum et al. 2000",
        "Tenenbaum JB, de Silva V, Langford JC (2000). A global geometric framework for nonlinear dimensionality "
        "reduction. Science 290:2319–2323. doi:10.1126/science.290.5500.2319",
    ),
    "lle": (
        "Roweis and Saul 2000",
        "Roweis ST, Saul LK (2000). Nonlinear dimensionality reduction by locally linear embedding. Science "
        "290:2323–2326. doi:10.1126/science.290.5500.2323",
    ),
    "laplacian_eigenmaps": (
        "Belkin and Niyogi 2003",
        "Belkin M, Niyogi P (2003). Laplacian eigenmaps for dimensionality reduction and data representation. Neural "
        "Computation 15:1373–1396. doi:10.1162/089976603321780317",
    ),
    "diffusion_map": (
        "Coifman and Lafon 2006",
        "Coifman RR, Lafon S (2006). Diffusion maps. Applied and Computational Harmonic Analysis 21:5–30. "
        "doi:10.1016/j.acha.2006.04.006",
    ),
    "local_diffusion_map": (
        "Haghverdi et al. 2016",
        "Haghverdi L, Büttner M, Wolf FA, Buettner F, Theis FJ (2016). Diffusion pseudotime robustly reconstructs "
        "lineage branching. Nature Methods 13:845–848. doi:10.1038/nmeth.3971",
    ),
    "mvu": (
        "Weinberger and Saul 2006",
        "Weinberger KQ, Saul LK (2006). Unsupervised learning of image manifolds by semidefinite programming. "
        "International Journal of Computer Vision 70:77–90. doi:10.1007/s11263-005-4939-z",
    ),
    "tsne": (
        "van der Maaten and Hinton 2008",
        "van der Maaten L, Hinton G (2008). Visualizing data using t-SNE. Journal of Machine Learning Research "
        "9:2579–2605.",
    ),
    "multiscale_tsne": (
        "de Bodt et al. 2022",
        "de Bodt C, Mulders D, Verleysen M, Lee JA (2022). Fast multiscale neighbor embedding. IEEE Transactions on "
        "Neural Networks and Learning Systems 33:1546–1560. doi:10.1109/TNNLS.2020.3042807",
    ),
    "lisi": (
        "Korsunsky et al. 2019",
        "Korsunsky I, Millard N, Fan J, et al. (2019). Fast, sensitive and accurate integration of single-cell data "
        "with Harmony. Nature Methods 16:1289–1296. doi:10.1038/s41592-019-0619-0",
    ),
    "scib": (
        "Luecken et al. 2022",
        "Luecken MD, Büttner M, Chaichoompu K, et al. (2022). Benchmarking atlas-level data integration in single-cell "
        "genomics. Nature Methods 19:41–50. doi:10.1038/s41592-021-01336-8",
    ),
    "umap": (
        "McInnes et al. 2018",
        "McInnes L, Healy J, Melville J (2018). UMAP: uniform manifold approximation and projection for dimension "
        "reduction. arXiv:1802.03426. doi:10.48550/arXiv.1802.03426",
    ),
    "tmm": (
        "Robinson and Oshlack 2010",
        "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis of "
        "RNA-seq data. Genome Biology 11:R25. doi:10.1186/gb-2010-11-3-r25",
    ),
    "limma": (
        "Ritchie et al. 2015",
        "Ritchie ME, Phipson B, Wu D, Hu Y, Law CW, Shi W, Smyth GK (2015). limma powers differential expression "
        "analyses for RNA-sequencing and microarray studies. Nucleic Acids Research 43:e47. doi:10.1093/nar/gkv007",
    ),
    "moderated_t": (
        "Smyth 2004",
        "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in "
        "microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:3. "
        "doi:10.2202/1544-6115.1027",
    ),
    "voom": (
        "Law et al. 2014",
        "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model analysis tools for "
        "RNA-seq read counts. Genome Biology 15:R29. doi:10.1186/gb-2014-15-2-r29",
    ),
    "shared_correlation": (
        "Smyth et al. 2005",
        "Smyth GK, Michaud J, Scott HS (2005). Use of within-array replicate spots for assessing differential "
        "expression in microarray experiments. Bioinformatics 21:2067–2075. doi:10.1093/bioinformatics/bti270",
    ),
    "cate": (
        "Wang et al. 2017",
        "Wang J, Zhao Q, Hastie T, Owen AB (2017). Confounder adjustment in multiple hypothesis testing. Annals of "
        "Statistics 45:1863–1894. doi:10.1214/16-AOS1511",
    ),
    "permanova": (
        "Anderson 2001",
        "Anderson MJ (2001). A new method for non-parametric multivariate analysis of variance. Austral Ecology "
        "26:32–46. doi:10.1111/j.1442-9993.2001.01070.pp.x",
    ),
    "rotation_test": (
        "Langsrud 2005",
        "Langsrud Ø (2005). Rotation tests. Statistics and Computing 15:53–60. doi:10.1007/s11222-005-4789-5",
    ),
    "ocampo": (
        "Ocampo et al. 2014",
        "Ocampo R, de Luna MA, Vega R, Sanchez-Ante G, Falcon-Morales LE, Sossa H (2014). Pattern analysis in DNA "
        "microarray data through PCA-based gene selection. Lecture Notes in Computer Science 8827:532–539.",
    ),
    "svm": (
        "Cortes and Vapnik 1995",
        "Cortes C, Vapnik V (1995). Support-vector networks. Machine Learning 20:273–297. doi:10.1007/BF00994018",
    ),
    "span": (
        "Chapelle et al. 2002",
        "Chapelle O, Vapnik V, Bousquet O, Mukherjee S (2002). Choosing multiple parameters for support vector "
        "machines. Machine Learning 46:131–159. doi:10.1023/A:1012450327387",
    ),
    "elm": (
        "Huang et al. 2006",
        "Huang GB, Zhu QY, Siew CK (2006). Extreme learning machine: theory and applications. Neurocomputing "
        "70:489–501. doi:10.1016/j.neucom.2005.12.126",
    ),
    "davies_bouldin": (
        "Davies and Bouldin 1979",
        "Davies DL, Bouldin DW (1979). A cluster separation measure. IEEE Transactions on Pattern Analysis and "
        "Machine Intelligence 1:224–227. doi:10.1109/TPAMI.1979.4766909",
    ),
    "nadeau_bengio": (
        "Nadeau and Bengio 2003",
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52:239–281. "
        "doi:10.1023/A:1024068626366",
    ),
    "holm": (
        "Holm 1979",
        "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics "
        "6:65–70.",
    ),
    "benjamini_hochberg": (
        "Benjamini and Hochberg 1995",
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach to "
        "multiple testing. Journal of the Royal Statistical Society B 57:289–300. "
        "doi:10.1111/j.2517-6161.1995.tb02031.x",
    ),
    "wilcoxon": (
        "Wilcoxon 1945",
        "Wilcoxon F (1945). Individual comparisons by ranking methods. Biometrics Bulletin 1:80–83. "
        "doi:10.2307/3001968",
    ),
    "rnx": (
        "Lee et al. 2015",
        "Lee JA, Peluffo-Ordóñez DH, Verleysen M (2015). Multi-scale similarities in stochastic neighbour embedding: "
        "reducing dimensionality while preserving both local and global structure. Neurocomputing 169:246–261. "
        "doi:10.1016/j.neucom.2014.12.095",
    ),
    "trustworthiness": (
        "Venna and Kaski 2001",
        "Venna J, Kaski S (2001). Neighborhood preservation in nonlinear projection methods: an experimental study. "
        "Lecture Notes in Computer Science 2130:485–491. doi:10.1007/3-540-44668-0_68",
    ),
    "distance_correlation": (
        "Székely et al. 2007",
        "Székely GJ, Rizzo ML, Bakirov NK (2007). Measuring and testing dependence by correlation of distances. "
        "Annals of Statistics 35:2769–2794. doi:10.1214/009053607000000505",
    ),
    "scdeed": (
        "Xia et al. 2024",
        "Xia L, Lee C, Li JJ (2024). Statistical method scDEED for detecting dubious 2D single-cell embeddings and "
        "optimizing t-SNE and UMAP hyperparameters. Nature Communications 15:1753. doi:10.1038/s41467-024-45891-y",
    ),
    "scikit_learn": (
        "Pedregosa et al. 2011",
        "Pedregosa F, Varoquaux G, Gramfort A, et al. (2011). Scikit-learn: machine learning in Python. Journal of "
        "Machine Learning Research 12:2825–2830.",
    ),
}


def cite(*keys: str) -> str:
    """The citation, in its brackets.

    Examples
    --------
    >>> cite("permanova", "holm")
    '(Anderson 2001; Holm 1979)'
    """
    citations = "; ".join(_REFERENCES[key][0] for key in keys)
    return f"({citations})"


def cited(title: str, key: str) -> str:
    """A method's title with its citation, if it has one; a user's own embedding has none.

    Examples
    --------
    >>> cited("Isomap", "isomap"), cited("My picture", "X_mine")
    ('Isomap (Tenenbaum et al. 2000)', 'My picture')
    """
    return f"{title} {cite(key)}" if key in _REFERENCES else title


def references_in(text: str) -> list[str]:
    """The full references of all that the text cites, by author."""
    return sorted({reference for citation, reference in _REFERENCES.values() if citation in text}, key=str.casefold)


def software_sentence(versions: Mapping[str, str]) -> str:
    """The last sentence of a methods paragraph.

    Examples
    --------
    >>> software_sentence({"pymdr": "0.2.0", "Python": "3.12.1", "numpy": "2.1.0"})
    'The analysis used pymdr 0.2.0 (Python 3.12.1, numpy 2.1.0).'
    """
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items() if name != "pymdr")
    return f"The analysis used pymdr {versions['pymdr']} ({libraries})."


def values_sentences(about: InputDescription) -> list[str]:
    """What was done to the values, by `pp` or by the report's own preparation; nothing if nothing was."""
    wording = {
        "log_cpm": f"filtered to expressed genes, scaled by TMM {cite('tmm')} and taken as log2 counts per million",
        "normalize_library_size": "scaled to one library size",
        "log": "log-transformed",
        "arcsinh": "arcsinh-transformed",
        "drop_marked_rows": "cleared of reverse, contaminant and site-only entries",
        "drop_mostly_missing": (
            "restricted to features measured in at least half of the samples or in whole groups of alike ones"
        ),
        "fill_low": "completed with values between each feature's lowest and the limit of detection",
        "impute": "completed with each gene's median",
        "drop_incomplete_genes": "restricted to complete genes",
        "most_variable_genes": "restricted to the most variable genes",
        "standardize": "standardised by gene",
        "remove_batch": f"corrected for batch by a linear model {cite('limma')}",
    }
    done = [wording[name] for name in about["steps"] if name in wording]
    if not done:
        return []
    return [f"The values were {listed(done)}. The steps were: {'; '.join(about['preprocessing'])}."]


def cited_method(name: str) -> str:
    """A reducer with its reference; anything else, such as a user's embedding, by its name."""
    if name == "tsne":
        return f"multi-scale t-SNE {cite('tsne', 'multiscale_tsne')}"
    return cited(all_methods()[name].title, name) if name in all_methods() else name
