include "shapes.td"
include "colours.td"

#ifndef WIDE
def Narrow : Missing;
#endif

def RedCircle : Shape, Colour;

#define FAST
// tdlens: ignore[td-duplicate-macro] A reason may follow.
#define FAST
#define FAST // tdlens: ignore[td-duplicate-macro]
/* tdlens: ignore[td-duplicate-*] */
#define FAST
