defvar Width = 16;
include "Registers.td"
