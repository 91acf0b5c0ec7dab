"""How each peer is run on a ``Cohort``. ``kind`` is "y" for binary traits and "q" for the others.

A conversion of the genotypes counts. A step that a genome needs only once, such as SAIGE's null
fit, does not, though our own times include ours.
"""

from dataclasses import replace
from functools import reduce
from pathlib import Path

from benchmarks.speed.job import Peer, run
from benchmarks.timing import Cost

SOURCES = {"pgen": "--pfile set", "bed": "--bfile set", "vcf.gz": "--vcf set.vcf.gz"}
FREE = Cost(0, 0, 0)


def _plink_source(cohort):
    return SOURCES[cohort.suffix] + " dosage=DS" * (cohort.suffix == "vcf.gz" and cohort.dosages)


def _vcf(cohort):
    """The name of a VCF of the cohort, and the cost of making it."""
    if cohort.suffix == "vcf.gz":
        return cohort.genotypes, FREE
    return "own.vcf", run(f"plink2 {_plink_source(cohort)} --export vcf --threads 1 --out own")


def plink(kind, most=None):
    def measure(cohort, threads):
        return run(
            f"plink2 {_plink_source(cohort)} --pheno pheno.tsv --1 --covar pheno.tsv --pheno-name "
            f"{cohort.trait_names(kind)} --covar-name {cohort.covariate_names} --glm "
            f"firth-fallback hide-covar omit-ref --threads {threads} --memory 8000 --out plink"
        )

    return Peer("PLINK 2", "plink2", measure, True, most)


def saige(kind, most=None):
    """Step 2. It takes one trait at a time, so the first trait's time is multiplied."""

    def measure(cohort, _):
        conversion, source = FREE, "--pgenPrefix=set"
        if cohort.suffix == "vcf.gz":
            words = f"plink2 {_plink_source(cohort)} --make-pgen --threads 1 --out set"
            conversion = run(words)
        elif cohort.suffix == "bed":
            source = "--bedFile=set.bed --bimFile=set.bim --famFile=set.fam"
        model = _saige_model(replace(cohort, variants=300, suffix="bed", dosages=False), kind)
        order = "alt-first" if cohort.suffix == "bed" else "ref-first"
        cost = run(
            f"step2_SPAtests.R {source} --AlleleOrder={order} --GMMATmodelFile={model}.rda "
            f"--varianceRatioFile={model}.varianceRatio.txt --LOCO=FALSE --nThreads=1 "
            "--is_noadjCov=FALSE --is_Firth_beta=TRUE --pCutoffforFirth=0.05 "
            "--SAIGEOutputFile=saige.tsv"
        )
        return reduce(Cost.then, [cost] * cohort.traits, conversion)

    return Peer("SAIGE", "step2_SPAtests.R", measure, most=most)


def _saige_model(cohort, kind):
    with cohort.folder():
        if not Path(f"{kind}.varianceRatio.txt").exists():
            run(
                f"step1_fitNULLGLMM.R --plinkFile=set --phenoFile=pheno.tsv --phenoCol={kind}1 "
                f"--sampleIDColinphenoFile=IID --covarColList={cohort.covariate_names} "
                f"--traitType={'binary' if kind == 'y' else 'quantitative'} --LOCO=FALSE "
                f"--nThreads=1 --isCovariateOffset=FALSE --outputPrefix={kind} "
                "--useSparseGRMtoFitNULL=TRUE --useSparseGRMforVarRatio=TRUE "
                "--sparseGRMFile=set.mtx --sparseGRMSampleIDFile=set.mtx.sampleIDs.txt"
            )
        return Path(kind).resolve()


def _grab_model(cohort, kind):
    """Write GRAB's kinship files, and return its options for the traits."""
    pairs = [f"p{a}\tp{b}" for a, b in cohort.pairs.T]
    own = "".join(f"{x}\t{x}\t1\n" for x in cohort.samples)
    Path("grab.grm").write_text("#ID1\tID2\tVALUE\n" + own + "".join(f"{x}\t0.5\n" for x in pairs))
    Path("grab.ibd").write_text(
        "ID1\tID2\tpa\tpb\tpc\n" + "".join(f"{x}\t0\t1\t0\n" for x in pairs)
    )
    return (
        f"--pheno pheno.tsv --pheno-name {cohort.trait_names(kind)} --covar-name "
        f"{cohort.covariate_names} --regression-model {'logistic' if kind == 'y' else 'linear'}"
    )


def grab(kind):
    """SPAGRM: a score test with a saddlepoint, for relatives. It gives no effects."""

    def measure(cohort, threads):
        return run(
            f"grab2 --method SPAGRM {SOURCES[cohort.suffix]} {_grab_model(cohort, kind)} "
            f"--sp-grm-grab grab.grm --pairwise-ibd grab.ibd --threads {threads} --out grab"
        )

    return Peer("GRAB", "grab2", measure, True)


def grab_local(kind, most):
    """SPAmixLocalPlus, which reads only its own file of dosages by ancestry."""

    def measure(cohort, threads):
        def step(words, threads=threads):
            return run(f"grab2 {words} --threads {threads} --out grab")

        (vcf, export), model = _vcf(cohort), _grab_model(cohort, kind)
        conversion = step(f"--make-abed --vcf {vcf} --rfmix-msp set.msp.tsv")
        # This step is not counted, and it can crash on two threads.
        step("--cal-phi --admix-bfile grab --sp-grm-grab grab.grm", threads=1)
        test = step(f"--method SPAmixLocalPlus --admix-bfile grab --admix-phi grab.phi {model}")
        return export.then(conversion).then(test)

    return Peer("GRAB", "grab2", measure, True, most)


def _tractor(cohort, _):
    """By the clock, since its fits run in a process whose CPU time is not passed on."""
    vcf, export = _vcf(cohort)
    extraction = run(
        f"extract_tracts.py --vcf {vcf} --msp set.msp.tsv --num-ancs {cohort.ancestries}"
    )
    fits = run(
        f"run_tractor.R --hapdose {vcf.split('.')[0]} --phenofile pheno.tsv --phenocol y1 "
        f"--covarcollist {cohort.covariate_names} --method logistic --nthreads 1 --output tractor"
    )
    return export.then(extraction).then(fits._replace(cpu=fits.wall))


def _agricola(cohort, _):
    """Step 2."""
    Path("hashed.tsv").write_text("#" + Path("pheno.tsv").read_text())
    covariates = " ".join(f"--covar {name}" for name in cohort.covariate_names.split(","))
    common = f"--plink set --pheno-file hashed.tsv --pheno y1 --covar-file hashed.tsv {covariates}"
    run("lanctools convert --input set.msp.tsv --plink set --format RFMix --output set.lanc")
    run(f"agricola step1 {common} --trait-type bt --block-size 100 --output first")
    return run(
        f"agricola step2 {common} --trait-type bt --lanc set.lanc --step1-prefix first "
        f"--ancestries {','.join(cohort.names)} --outdir agricola --overwrite"
    )


TRACTOR = Peer("Tractor", "run_tractor.R", _tractor, most=100)
AGRICOLA = Peer("agricola", "agricola", _agricola, most=2000)
