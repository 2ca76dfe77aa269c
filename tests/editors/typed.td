// Each line stands where an editor should put it when it is typed without its indentation.
class Shape<int sides,
            string name> {
  list<int> Corners = [
    1,
    2
  ];
  dag Edges = (ins 1,
               2);
  dag Holes = (ins
    3
  );
  code Draw = [{
    first();
    second();
  }];
}
class Square
    : Shape<
      4, "square"
    >;
multiclass Sized<int most>
{
  foreach size = 1...4 in
    if !le(size, most) then
      def _#size : Square;
    else
      def _big#size : Square;
  let Corners = [] in {
    def _round : Square;
  }
}
#ifdef MORE
include "more.td"
#endif
defm Tile : Sized<2>;
