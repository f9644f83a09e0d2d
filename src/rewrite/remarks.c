// Tells of the choices that leave the graph as it is.
#include "rewrite/passes.h"
