class Shape;
