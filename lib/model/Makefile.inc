librsets_a_SOURCES += \
	lib/model/attrs.c \
	lib/model/attrs.h \
	lib/model/edges.c \
	lib/model/edges.h \
	lib/model/edges_json.c \
	lib/model/facts.c \
	lib/model/facts.h \
	lib/model/holds.c \
	lib/model/holds.h \
	lib/model/node.c \
	lib/model/node.h \
	lib/model/rset.c \
	lib/model/rset.h \
	lib/model/rset_read.c \
	lib/model/rset_write.c \
	lib/model/runs.c \
	lib/model/runs.h \
	lib/model/settle.c \
	lib/model/shape.c \
	lib/model/shape.h \
	lib/model/shape_json.c \
	lib/model/shared.c \
	lib/model/shared.h \
	lib/model/types.c \
	lib/model/types.h \
	lib/model/view.c \
	lib/model/view.h
