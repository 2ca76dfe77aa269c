defvar Width = 64;
include "Registers.td"
