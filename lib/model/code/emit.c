#include "model/code/emit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef enum { FOR_SEQUENCE, FOR_PACK, FOR_STEP } Purpose;

static void emit_constant(Buffer *text, double value) {
    if (isnan(value)) { /* of which only a truth is negative */
        buffer_add_text(text,
                        signbit(value) ? "real_of_bits((Word)-1)" : "real_of(__builtin_nan(\"\"))");
    } else if (isinf(value)) {
        buffer_printf(text, "real_of(%s__builtin_inf())", value < 0 ? "-" : "");
    } else {
        buffer_printf(text, "real_of(%a)", value);
    }
}

static void emit_leaf(Buffer *text, Op kind, Node index, Purpose purpose) {
    static const char *const spellings[][LEAF_KINDS][2] = {
        [FOR_SEQUENCE] = {{"p", ""}, {"g", ""}, {"s", ""}, {"real_of_bits(in[", "])"}},
        [FOR_PACK] = {{"p", ""}, {"g", ""}, {"s", ""}, {"*(const Real *)&in[LANES * ", "]"}},
        [FOR_STEP] = {{"real_of(call->point[", "])"},
                      {"real_of(call->givens[", "])"},
                      {"real_of(call->state[", "])"},
                      {"real_of(call->fields[", "])"}},
    };
    const char *const *around = spellings[purpose][kind];
    buffer_printf(text, "%s%" PRIu32 "%s", around[0], index, around[1]);
}

static void emit_select(Buffer *text, const Listing *listing, const Node *operands,
                        Purpose purpose) {
    const Instruction *test = &listing->instructions[operands[0]];
    if (purpose == FOR_SEQUENCE && test->op == OP_INPUT) {
        /* Every lane has the same data, so a branch can skip the arm that was not chosen. */
        buffer_printf(text, "in[%" PRIu32 "] ? v%" PRIu32 " : v%" PRIu32, test->operands[0],
                      operands[1], operands[2]);
        return;
    }
    if (test->op == OP_LESS || test->op == OP_AT_MOST) {
        buffer_printf(text, "%s_select(v%" PRIu32 ", v%" PRIu32, op_function(test->op),
                      test->operands[0], test->operands[1]);
    } else {
        buffer_printf(text, "op_select(v%" PRIu32, operands[0]);
    }
    buffer_printf(text, ", v%" PRIu32 ", v%" PRIu32 ")", operands[1], operands[2]);
}

/* Instruction i becomes the variable vi. */
static void emit_listing(Buffer *text, const Listing *listing, Purpose purpose) {
    for (size_t i = 0; i < listing->count; i++) {
        const Instruction *instruction = &listing->instructions[i];
        buffer_printf(text, "const Real v%zu = ", i);
        if (instruction->op < OP_CONSTANT) {
            emit_leaf(text, instruction->op, instruction->operands[0], purpose);
        } else if (instruction->op == OP_CONSTANT) {
            emit_constant(text, instruction->constant);
        } else if (instruction->op == OP_SELECT) {
            emit_select(text, listing, instruction->operands, purpose);
        } else {
            buffer_add_text(text, op_function(instruction->op));
            for (size_t k = 0; k < op_operand_count(instruction->op); k++) {
                buffer_printf(text, "%sv%" PRIu32, k > 0 ? ", " : "(", instruction->operands[k]);
            }
            buffer_add_text(text, ")");
        }
        buffer_add_text(text, ";\n");
    }
}

void emit_step(Buffer *text, const Listing *step) {
    buffer_add_text(text, "{\n");
    emit_listing(text, step, FOR_STEP);
    for (size_t i = 0; i < step->results.count; i++) {
        buffer_printf(text, "call->outputs[%zu] = v%" PRIu32 "[0];\n", i, step->results.items[i]);
    }
    buffer_add_text(text, "}\n");
}

/* One more than the greatest index of this kind of leaf. */
static Node leaf_count(const Loop *loop, Op kind) {
    const Listing *listings[] = {&loop->start, &loop->body};
    Node count = 0;
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < listings[k]->count; i++) {
            const Instruction *instruction = &listings[k]->instructions[i];
            count = instruction->op == kind && instruction->operands[0] >= count
                        ? instruction->operands[0] + 1
                        : count;
        }
    }
    return count;
}

static void emit_variables(Buffer *text, const Loop *loop, bool packed) {
    for (size_t p = 0, count = leaf_count(loop, OP_PARAMETER); p < count; p++) {
        buffer_printf(text, "const Real p%zu = real_load(&call->parameters[%zu].at[lane]);\n", p,
                      p);
    }
    for (size_t g = 0, count = leaf_count(loop, OP_GIVEN); g < count; g++) {
        buffer_printf(text, "const Real g%zu = real_of(call->givens[%zu]);\n", g, g);
    }
    for (size_t s = 0; s < loop->state_count; s++) {
        buffer_printf(text, "Real s%zu = {0};\n", s);
    }
    buffer_printf(text, "const Word *in = (const Word *)call->inputs%s;\n",
                  packed ? " + lane" : "");
}

static void emit_start(Buffer *text, const Loop *loop, bool packed) {
    buffer_add_text(text, packed ? "{\n" : "if (run->state) {\n");
    for (size_t s = 0; !packed && s < loop->state_count; s++) {
        if (s < loop->own_state_count) {
            buffer_printf(text, "s%zu = real_of(run->state[%zu]);\n", s, s);
        } else {
            buffer_printf(text, "s%zu = real_of(0);\n", s);
        }
    }
    buffer_add_text(text, packed ? "const Real fresh = real_of_mask(run->fresh >> lane);\n"
                                 : "} else {\nconst Real fresh = real_of_bits((Word)-1);\n");
    emit_listing(text, &loop->start, packed ? FOR_PACK : FOR_SEQUENCE);
    for (size_t s = 0; s < loop->state_count; s++) {
        buffer_printf(text, "s%zu = op_select(fresh, v%" PRIu32 ", s%zu);\n", s,
                      loop->start.results.items[s], s);
    }
    buffer_add_text(text, "}\n");
}

/* Sums go to the results a chunk at a time, which also keeps rounding small. */
static void emit_chunk(Buffer *text, const Loop *loop, bool packed) {
    const Node *results = loop->body.results.items;
    buffer_add_text(text, "Real product = real_of(1);\n");
    for (size_t i = 0; i < loop->sum_count; i++) {
        buffer_printf(text, "Real r%zu = {0};\n", i);
    }
    buffer_printf(text, "unsigned long t = left < %zu ? left : %zu;\n", loop->trials_per_log,
                  loop->trials_per_log);
    buffer_printf(text, "for (left -= t; t > 0; t--, in += %zu) {\n",
                  loop->input_count * (packed ? LANES : 1));
    emit_listing(text, &loop->body, packed ? FOR_PACK : FOR_SEQUENCE);
    for (size_t s = 0; s < loop->state_count; s++) {
        buffer_printf(text, "s%zu = v%" PRIu32 ";\n", s, *results++);
    }
    for (size_t i = 0; i < loop->sum_count; i++) {
        buffer_printf(text, "r%zu += v%" PRIu32 ";\n", i, *results++);
    }
    buffer_printf(text, "product *= v%" PRIu32 ";\n}\nr0 -= op_log(product);\n", *results);
    buffer_printf(text, "const Real active = %s;\n",
                  packed ? "real_of_mask(run->active >> lane)" : "real_of_bits((Word)-1)");
    for (size_t i = 0; i < loop->sum_count; i++) {
        buffer_printf(text, "real_add_to(&call->results[%zu].at[lane], op_both(active, r%zu));\n",
                      i, i);
    }
}

void emit_loop(Buffer *text, const Loop *loop, bool packed) {
    buffer_add_text(text,
                    "{\nfor (unsigned long lane = 0; lane < call->lane_count; lane += WIDTH) {\n");
    emit_variables(text, loop, packed);
    buffer_add_text(text, "for (unsigned long i = 0; i < call->run_count; i++) {\n"
                          "const TrialRun *run = &call->runs[i];\n");
    emit_start(text, loop, packed);
    buffer_add_text(text, "for (unsigned long left = run->count; left > 0;) {\n");
    emit_chunk(text, loop, packed);
    buffer_add_text(text, "}\n}\n}\n}\n");
}

/* FNV-1a, of 128 bits. */
void digest_text(const char *text, char digest[DIGEST_SIZE]) {
    typedef unsigned __int128 Hash;
    const Hash prime = ((Hash)1 << 88) + 0x13b;
    Hash hash = ((Hash)0x6c62272e07bb0142 << 64) + 0x62b821756295c58d;
    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * prime;
    }
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, (uint64_t)(hash >> 64),
             (uint64_t)hash);
}
