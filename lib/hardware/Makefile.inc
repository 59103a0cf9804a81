librsets_a_SOURCES += \
	lib/hardware/clean_xml.c \
	lib/hardware/devices.c \
	lib/hardware/discover.c \
	lib/hardware/discover.h \
	lib/hardware/isolate.c \
	lib/hardware/isolate.h \
	lib/hardware/links.c \
	lib/hardware/load.c \
	lib/hardware/machine.h \
	lib/hardware/tree.c \
	lib/hardware/visible.c
