class Colour;
