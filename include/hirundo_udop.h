#ifndef HIRUNDO_UDOP_H
#define HIRUNDO_UDOP_H
#endif
