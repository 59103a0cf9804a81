librsets_a_SOURCES += \
	lib/formats/flux.c \
	lib/formats/flux.h \
	lib/formats/flux_read.c \
	lib/formats/format.h \
	lib/formats/hostlist.c \
	lib/formats/hwloc.c \
	lib/formats/native.c \
	lib/formats/table.c \
	lib/formats/yaml.c
