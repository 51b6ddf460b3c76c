# The pigeon study on simulated birds, in this folder:
#
#     make -j -f demo.mk
#
# Their bias turns from negative to positive, and their power follows both the value of S+ and the
# choice, most of all in gamma. For birds with none of these effects, set BIRD='--coupling 0'.

BIRD ?= --alpha-pos 0.1,0.7 --alpha-neg 0.9,0.1 --beta 2,5 \
	--coupling 2 --choice-effect 2 --broadband 0.5
BIRDS ?= 5
BIRD_SESSIONS ?= 20

ABOUT := The pigeon study's data are not public, so these birds come from simulate bandit $(BIRD).

PIPELINES := $(dir $(lastword $(MAKEFILE_LIST)))
include $(PIPELINES)common.mk

$(shell $(with_path) $(PIPELINES)pigeon/simulate-birds $(BIRDS) $(BIRD_SESSIONS) $(BIRD))
ifneq ($(.SHELLSTATUS),0)
$(error the birds could not be simulated)
endif

# A recording that is named .sim holds only the options that simulate it.
read_session = case $$recording in *.sim) xargs simulate bandit <"$$recording" ;; \
	*) acquire "$$recording" "$$trials" ;; esac

include $(PIPELINES)pigeon.mk
