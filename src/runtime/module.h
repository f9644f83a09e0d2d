#ifndef RUNTIME_MODULE_H
#define RUNTIME_MODULE_H
#endif
