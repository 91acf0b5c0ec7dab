# A JSON Schema for each parameter. A description finishes the sentence "it must be ...".
out_dir: {type: string, minLength: 1, description: the path of a folder}
seed: {type: integer, minimum: 0, description: "a whole number, 0 or more"}
threads: {type: [integer, "null"], minimum: 1, maximum: 4096, description: "a whole number, 1 or more"}

panel: &path {type: string, description: the path of a file}
panel_labels: *path
panel_legend: *path
genetic_map: *path
clusters:
  type: object
  minProperties: 2
  propertyNames: &name {type: string, pattern: '^\w[\w .+-]{0,39}\Z'}
  additionalProperties: {type: array, minItems: 1, items: *name}
  description: >-
    two or more different clusters with their studies, as in '{African: [YRI, LWK], Asian: [JPT+CHB]}',
    named with letters, digits, spaces and . + - _
min_maf: {type: number, minimum: 0, exclusiveMaximum: 0.5, description: "at least 0 and below 0.5"}
max_r2: {type: number, exclusiveMinimum: 0, maximum: 1, description: "above 0 and at most 1"}

n_people: {type: integer, minimum: 50, maximum: 1000000, description: "a whole number from 50 to 1,000,000"}
effective_size: {type: number, minimum: 1, maximum: 1000000, description: "from 1 to 1,000,000"}
growing_pool: &flag {type: boolean, description: "true or false"}

linkage: {enum: [ward, average, complete, single], description: "ward, average, complete or single"}
cut_height: {type: number, minimum: 0, maximum: 10, description: from 0 to 10}

null_tests:
  type: integer
  minimum: 1000
  maximum: 200000000
  description: a whole number from 1,000 to 200,000,000
alpha: {type: number, minimum: 1.0e-7, maximum: 0.1, description: from 1e-7 to 0.1}

replicates: &replicates
  type: integer
  minimum: 10
  maximum: 100000
  description: a whole number from 10 to 100,000
harmonic_replicates: *replicates
effects: &effects
  type: array
  minItems: 1
  maxItems: 50
  items: &effect {type: number, minimum: -5, maximum: 5}
  description: 1 to 50 numbers from -5 to 5, as in 0.05,0.1,0.2
graded_effects:
  type: array
  items: *effect
  description: a number from -5 to 5 for each cluster, as in 0.05,0.025,0.0125
affected_cluster: {type: string, description: the name of a cluster}
exposed: {type: array, minItems: 1, items: *name, description: "names of studies, as in CEU,TSI"}
snp_kind: &kind
  enum: ["0.05", "0.1", "0.2", "0.4", "0.2-0.5", "0.2-0.8"]
  description: 0.05, 0.1, 0.2, 0.4, 0.2-0.5 or 0.2-0.8
wrong_labels: {type: integer, minimum: 0, maximum: 50, description: a whole number from 0 to 50}
n_axes: {type: integer, minimum: 1, maximum: 10, description: a whole number from 1 to 10}
tail_draws: {type: integer, minimum: 1000, maximum: 10000000, description: "a whole number from 1,000 to 10,000,000"}

study_files: {type: array, items: {type: string}, description: "paths or patterns, as in 'results/*.gz'"}
study_sheet: *path
meta_methods:
  type: array
  items: {enum: [fe, re, re2, be, mantra, mrmega, env-mrmega, adaptive]}
  description: any of fe, re, re2, be, mantra, mrmega, env-mrmega and adaptive
two_stage: *flag
genomic_control: *flag
split_ancestries: *flag
filter_maf: {type: number, minimum: 0, maximum: 0.5, description: from 0 to 0.5}
filter_info: {type: number, minimum: 0, maximum: 1, description: from 0 to 1}
effect_allele: {type: string, description: the name of a column}
design_snp_kind: *kind
size_ratio: {type: number, exclusiveMinimum: 1, maximum: 10, description: above 1 and at most 10}
cluster_counts:
  type: array
  minItems: 1
  maxItems: 5
  uniqueItems: true
  items: {type: integer, minimum: 2, maximum: 50}
  description: 1 to 5 different whole numbers from 2 to 50, as in 2,3,5
region_nulls: {type: integer, minimum: 100, maximum: 1000000, description: "a whole number from 100 to 1,000,000"}
region_alpha: {type: number, minimum: 1.0e-5, maximum: 0.1, description: from 1e-5 to 0.1}

cohort_size: {type: integer, minimum: 200, maximum: 40000, description: "a whole number from 200 to 40,000"}
cohort_variants: &variants
  type: integer
  minimum: 200
  maximum: 100000
  description: a whole number from 200 to 100,000
background_variants: {type: integer, minimum: 1000, maximum: 100000, description: "a whole number from 1,000 to 100,000"}
min_mac: {type: integer, minimum: 1, maximum: 100, description: a whole number from 1 to 100}
megabases: {type: number, minimum: 4, maximum: 300, description: from 4 to 300}
ancestry_shares: &shares
  type: object
  minProperties: 2
  maxProperties: 2
  propertyNames: {enum: [AFR, EAS, EUR, NAA]}
  additionalProperties: {type: number, minimum: 0.02, maximum: 0.98}
  description: "two of AFR, EAS, EUR and NAA with shares from 0.02 to 0.98, as in '{EUR: 0.65, NAA: 0.35}'"
concentration: {type: number, minimum: 2, maximum: 10000, description: "from 2 to 10,000"}
sibling_share: {type: number, minimum: 0, maximum: 1, description: from 0 to 1}
ancestry_calls: {enum: [inferred, truth], description: inferred or truth}

case_ratios:
  type: array
  minItems: 1
  maxItems: 4
  uniqueItems: true
  items: &ratio {type: string, pattern: '^[1-9]\d{0,3}:[1-9]\d{0,3}\Z', description: "cases to controls, as in 1:3"}
  description: 1 to 4 different ratios of cases to controls, as in 1:1,1:9
admixed_replicates: {type: integer, minimum: 3, maximum: 1000, description: "a whole number from 3 to 1,000"}
exact_replicates: {type: integer, minimum: 0, maximum: 20, description: a whole number from 0 to 20}
scanned_replicates: &some {type: integer, minimum: 1, maximum: 1000, description: "a whole number from 1 to 1,000"}
maf_edges:
  type: array
  maxItems: 5
  uniqueItems: true
  items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 0.5}
  description: up to 5 different frequencies between 0 and 0.5, as in 0.01,0.05
ancestry_effects: *effects
major_effect: {type: number, minimum: -5, maximum: 5, description: from -5 to 5}
minor_effects: *effects

genotypes: *path
reference: *path
reference_labels: *path
cohort_map: *path
phenotypes: *path
trait: {type: string, description: the name of a column}
covariates: {type: array, items: {type: string}, description: "names of columns, as in age,sex"}
max_african: {type: number, exclusiveMinimum: 0, maximum: 1, description: above 0 and at most 1}
small_size: &small {type: integer, minimum: 50, maximum: 1000, description: "a whole number from 50 to 1,000"}
small_ratio: *ratio
small_shares: *shares
small_variants: *variants
gapp_size: *small
gapp_cases: {type: integer, minimum: 10, maximum: 990, description: a whole number from 10 to 990}
unguarded_replicates: *some

cohorts:
  type: object
  minProperties: 2
  maxProperties: 30
  propertyNames: *name
  additionalProperties:
    type: object
    minProperties: 1
    propertyNames: &ancestry {enum: [AFR, EAS, EUR, NAA], description: "AFR, EAS, EUR or NAA"}
    additionalProperties: {type: number, minimum: 0.05, maximum: 1}
  description: >-
    2 to 30 different cohorts with shares of AFR, EAS, EUR or NAA from 0.05 to 1, as in
    '{A: {AFR: 1}, B: {EUR: 0.6, NAA: 0.4}}', named with letters, digits, spaces and . + - _
bridge_people: {type: integer, minimum: 200, maximum: 200000, description: "a whole number from 200 to 200,000"}
admixed_shares:
  type: array
  minItems: 1
  maxItems: 5
  uniqueItems: true
  items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  description: 1 to 5 different shares between 0 and 1, as in 0.2,0.5
call_errors:
  type: array
  minItems: 1
  maxItems: 5
  uniqueItems: true
  items: {type: number, exclusiveMinimum: 0, maximum: 0.5}
  description: 1 to 5 different shares above 0 and at most 0.5, as in 0.05,0.2
scenario_effects:
  type: object
  minProperties: 1
  propertyNames: {enum: [shared, one-ancestry, admixed-only, opposite, cohort]}
  additionalProperties: *effect
  description: >-
    an effect from -5 to 5 for any of shared, one-ancestry, admixed-only, opposite and cohort, as in
    '{shared: 0.07, opposite: 0.1}'
affected_ancestry: *ancestry
opposed_ancestry: *ancestry
admixed_only_ancestry: *ancestry
exposed_cohorts: {type: array, minItems: 1, items: *name, description: "names of cohorts, as in 'African 1,Admixed 1'"}
bridge_null_tests: {type: integer, minimum: 1000, maximum: 20000000, description: "a whole number from 1,000 to 20,000,000"}
bridge_alpha: {type: number, minimum: 1.0e-6, maximum: 0.1, description: from 1e-6 to 0.1}
bridge_replicates: *replicates
kinship_genotypes: *path
local_ancestry: *path
rank_normal: {type: boolean, description: "true or false"}
n_pcs: {type: integer, minimum: 0, maximum: 50, description: a whole number from 0 to 50}
null_traits: {type: integer, minimum: 5, maximum: 10000, description: "a whole number from 5 to 10,000"}
null_methods:
  type: array
  items: {enum: [combined, saige, gmmat, tractor, tractor-mix]}
  description: any of combined, saige, gmmat, tractor and tractor-mix
null_variants: {type: integer, minimum: 1, description: "a whole number, 1 or more"}
