/* The tests of frame_test.c, on the code that processors without SSE2 get. */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#undef __SSE2__
#include "io/frame.c"

#include "frame_test.c"
/* NOLINTEND(bugprone-suspicious-include) */
