// The baseline holds these findings.
#define FAST
#define FAST
#define FAST

def Square { int sides = "four"; }
