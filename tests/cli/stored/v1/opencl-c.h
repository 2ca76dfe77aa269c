float __ovld __cnfn acos(float);
