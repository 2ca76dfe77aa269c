// tdlens: ignore-file[td-duplicate-macro, td-type-mismatch]
#define FAST
#define FAST
def Square { int sides = "four"; }
