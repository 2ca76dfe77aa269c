// The baseline holds the findings of this file, and all that each stands for.
class Type<string name> { string Name = name; int VecWidth = 1; }
def Int : Type<"int">;
def Float : Type<"float">;

class Builtin<string name, list<Type> signature, list<bit> attributes = [0, 0, 0]> {
  string Name = name;
  list<Type> Signature = signature;
  bit IsPure = attributes[0];
  bit IsConst = attributes[1];
  bit IsConv = attributes[2];
}

foreach name = ["first", "second", "third"] in
  def : Builtin<name, [Int, Int], [1, 1, 0]>;

def : Builtin<"scale", [Float, Float]>;

#define FAST
#define FAST
#define FAST
