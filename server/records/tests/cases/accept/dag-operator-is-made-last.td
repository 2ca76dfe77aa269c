class Operator<int n> { int N = n; }
class Operand<int n> { int N = n; }
class Pattern<int n> { dag Match = (Operator<n> Operand<n>); }
def x : Pattern<1>;
