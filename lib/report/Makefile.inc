librsets_a_SOURCES += \
	lib/report/columns.c \
	lib/report/columns.h \
	lib/report/listing.c \
	lib/report/listing.h \
	lib/report/outline.c \
	lib/report/outline.h \
	lib/report/set_metrics.c \
	lib/report/set_metrics.h \
	lib/report/tree.c
