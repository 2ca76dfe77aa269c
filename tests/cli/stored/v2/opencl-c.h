#define __ovld __attribute__((overloadable))
int __ovld first(int);
int __ovld second(int);
int __ovld third(int);
float __ovld scale(float);
float __ovld scale(float, int);
float __ovld scale(float, float);
