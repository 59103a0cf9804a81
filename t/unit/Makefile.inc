check_PROGRAMS += t/unit/idset_test t/unit/units_test

t_unit_idset_test_SOURCES = t/unit/idset_test.c t/unit/unit.c t/unit/unit.h
t_unit_idset_test_LDADD = $(LDADD) -lcmocka

t_unit_units_test_SOURCES = t/unit/units_test.c t/unit/unit.c t/unit/unit.h
t_unit_units_test_LDADD = $(LDADD) -lcmocka

check_PROGRAMS += t/unit/request_test
t_unit_request_test_SOURCES = t/unit/request_test.c t/unit/unit.c t/unit/unit.h
t_unit_request_test_LDADD = $(LDADD) -lcmocka

check_PROGRAMS += t/unit/chart_test
t_unit_chart_test_SOURCES = t/unit/chart_test.c t/unit/unit.c t/unit/unit.h
t_unit_chart_test_LDADD = $(LDADD) -lcmocka

check_PROGRAMS += t/unit/predictor_test
t_unit_predictor_test_SOURCES = t/unit/predictor_test.c t/unit/unit.c t/unit/unit.h
t_unit_predictor_test_LDADD = $(LDADD) -lcmocka

check_PROGRAMS += t/unit/locate_test
t_unit_locate_test_SOURCES = t/unit/locate_test.c t/unit/unit.c t/unit/unit.h
t_unit_locate_test_LDADD = $(LDADD) -lcmocka

check_PROGRAMS += t/unit/frame_test
t_unit_frame_test_SOURCES = t/unit/frame_test.c t/unit/unit.c t/unit/unit.h
t_unit_frame_test_LDADD = $(LDADD) -lcmocka

check_PROGRAMS += t/unit/hostlist_test
t_unit_hostlist_test_SOURCES = t/unit/hostlist_test.c t/unit/unit.c t/unit/unit.h
t_unit_hostlist_test_LDADD = $(LDADD) -lcmocka
