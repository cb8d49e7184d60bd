"""Short lists of genes that move together in many tissues, as patterns for symbols in capitals.

They are few on purpose: among thousands of sets, some far-fetched one always fits.
"""

Y_GENES = "RPS4Y1|DDX3Y|KDM5D|EIF1AY|UTY|USP9Y|EIF2S3Y"
XIST = "XIST"
SEX = "sex"
# NCBI calls the human ones COX1, ND1 and so on. Its RNR1 and RNR2 are nuclear genes too.
MITOCHONDRIA = r"MT[-:.](ND[1-6]L?|COX?[1-3]|ATP[68]|CYT?B|RNR[12])|ND[1-6]L?|COX[1-3]|ATP[68]|CYTB"
RIBOSOMES = r"RP[LS]\d+[AX]?|RPLP[0-2]|RPSA"
SPIKE_INS = r"ERCC-\d+|SIRV\d+"

# docs/explore.md gives the source of each.
PROGRAMS = {
    SEX: f"{Y_GENES}|{XIST}",
    "cell cycle": "MKI67|TOP2A|CDK1|CCNB[12]|CCNA2|CDC20|UBE2C|BIRC5|TPX2|AURK[AB]|BUB1|CENPF|NUSAP1|PLK1|RRM2|TYMS",
    "interferon": "ISG15|IFIT[1-3]|IFI44L?|IFI6|IFI27|MX[12AB]|OAS1A?|OAS2|OAS3|OASL[12]?|RSAD2|IRF7|USP18",
    "mitochondria": MITOCHONDRIA,
    "ribosomes": RIBOSOMES,
    "blood": r"HBA[12]|HBB|HBD|HBA-A[12]|HBB-B[ST12]|HB[AB][AE][1-3]|ALAS2|SLC4A1A?|AHSP",
    "immediate-early stress": "FOS|FOSB|JUN|JUNB|EGR1|ATF3|DUSP1|ZFP36|IER2|NR4A1|BTG2|SOCS3",
    "heat shock": "HSPA1A|HSPA1B|HSPA6|DNAJB1|DNAJA1|HSPH1|HSP90AA1|BAG3|HSPB1",
    "histones": r"HIST[1-4]H[1-4]\w*|H[234][AB]?C\d+|H1-[1-5]|H1F[1-5]",
    "immunoglobulins": r"IG[HKL]V\d[-\w]*|IGH[ADEGM]\d?[A-C]?|IG[KL]C\d?|JCHAIN",
    "hypoxia": "VEGFA|SLC2A1|CA9|NDRG1|ADM|BNIP3|P4HA1|EGLN3|PDK1|ANKRD37|LDHA",
    "muscle": "ACTA1|MYH1|MYH2|MYH7|MYL1|CKM|TNNT3|TNNC2|TNNI2|NEB|MB",
}
