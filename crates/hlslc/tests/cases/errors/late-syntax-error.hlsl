// hlslc -T cs_6_0
#define TIMES_8(x) x x x x x x x x

// The checker has had its turn at this before the parser reaches the mistake.
void early() { undeclared; TIMES_8(TIMES_8(TIMES_8(TIMES_8(;)))) }
void late() { int x = ; }
