// A little of everything, laid out as people write it.

class Shape<string name, int sides = 0, list<int> sizes = []> {
  string Name = name;
  bits<8> Code = {0, 0, 0, 0, 1, 1, 0, 1};
  field list<int> Sizes = sizes # [1, 2];
  dag Outline = (?);
  code Draw = [{ return { 0 }; }];
  defvar twice = !mul(sides, 2);
  assert !ge(sides, 0), "sides " # sides;
}

class Coloured;
deftype Sizes = list<int>;
defvar primes = [2, 3, 5, 7]<int>;

def outline;
def Circle : Shape<"circle">, Coloured {
  let Code{3...0} = 0b1010;
  let Outline = (outline:$op 1:$first, $second, (outline "a" "b"));
  let Sizes = primes[0...1, 3];
}

/* Blocks /* nest */ in each other. */
multiclass Sized<int low, int high = 4> {
  def _small : Shape<NAME, low>;
  foreach i = low...high in {
    def _ # i : Shape<"n" # i, sides = i> {
      let Code{7-4} = i{3-0};
    }
  }
  if !lt(low, 2) then
    def _flat : Coloured;
  else {
    defvar n = !cond(!eq(low, 2): 1, true: 2);
    def _round : Shape<"round", n>;
  }
}

#ifndef SIMPLE
let Draw = [{}], Code<1> = 1 in {
  defm Box : Sized<2>, Coloured;
  def Cone : Shape<"cone",
                   3,
                   [Circle.Sizes[0]]>;
}
#else
def Cone;
#endif

defset list<Shape> Stars = {
  foreach points = {5-6, 8} in
  def Star # points : Shape<"star", points>;
}

let Name = "last" in
def Last : Shape<!cast<string>(Circle), 0x10>;
dump !size(Stars);
