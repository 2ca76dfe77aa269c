def op;
class Flag<bit on> { bit On = on; }
multiclass Base<bit on = 0, bits<2> code_ = 0> {
  def _a { Flag F = Flag<on>; dag D = (op code_); }
}
multiclass Derived : Base<0, 3>;
multiclass Loose : Base<0, "text">;
defm X : Base;
defm Y : Derived;
defm Z : Loose;
