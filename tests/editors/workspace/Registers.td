// Narrow.td and Wide.td both include this file.
class Register<int index> {
  int Index = index;
  int Size = Width;
}

foreach index = 0...1 in {
  def R#index : Register<index>;
}
