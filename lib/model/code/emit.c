#include "model/code/emit.h"

#include "base/memory.h"
#include "model/code/branches.h"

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
        buffer_printf(text, "in[%" PRIu32 "] ? v%" PRIu32 " : v%" PRIu32, test->operands[0],
                      operands[1], operands[2]);
        return;
    }
    if (test->op == OP_LESS && operands[1] == test->operands[0] &&
        operands[2] == test->operands[1]) {
        buffer_add_text(text, "op_lesser(");
    } else if (test->op == OP_LESS && operands[1] == test->operands[1] &&
               operands[2] == test->operands[0]) {
        buffer_add_text(text, "op_greater(");
    } else if (test->op == OP_LESS || test->op == OP_AT_MOST) {
        buffer_printf(text, "%s_select(v%" PRIu32 ", v%" PRIu32 ", ", op_function(test->op),
                      test->operands[0], test->operands[1]);
    } else {
        buffer_printf(text, "op_select(v%" PRIu32 ", ", operands[0]);
    }
    buffer_printf(text, "v%" PRIu32 ", v%" PRIu32 ")", operands[1], operands[2]);
}

/* Instruction i becomes the variable vi. */
static void emit_instruction(Buffer *text, const Listing *listing, size_t i, Purpose purpose) {
    const Instruction *instruction = &listing->instructions[i];
    buffer_printf(text, "v%zu = ", i);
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

static void emit_listing(Buffer *text, const Listing *listing, Purpose purpose) {
    for (size_t i = 0; i < listing->count; i++) {
        buffer_add_text(text, "const Real ");
        emit_instruction(text, listing, i, purpose);
    }
}

static void emit_side(Buffer *text, const Listing *listing, const Placement *places, size_t count,
                      Side side) {
    for (size_t i = 0; i < count; i++) {
        const Node node = places[i].instruction;
        if (places[i].side == side) {
            emit_instruction(text, listing, node, FOR_SEQUENCE);
        } else if (places[i].side == SIDE_BOTH) {
            buffer_printf(text, "v%" PRIu32 " = v%" PRIu32 ";\n", node,
                          listing->instructions[node].operands[side == SIDE_YES ? 1 : 2]);
        }
    }
}

static void emit_with_branches(Buffer *text, const Listing *listing) {
    OWNED Placement *places = branches_place(listing);
    for (size_t i = 0; i < listing->count; i++) {
        buffer_printf(text, "Real v%zu = {0};\n", i);
    }
    for (size_t i = 0, count; i < listing->count; i += count) {
        const Placement *first = &places[i];
        for (count = 1; i + count < listing->count && first[count].input == first->input &&
                        first[count].round == first->round;) {
            count++;
        }
        if (first->input == NO_BRANCH) {
            emit_side(text, listing, first, count, SIDE_BOTH);
            continue;
        }
        buffer_printf(text, "if (in[%" PRIu32 "]) {\n", first->input);
        emit_side(text, listing, first, count, SIDE_YES);
        buffer_add_text(text, "} else {\n");
        emit_side(text, listing, first, count, SIDE_NO);
        buffer_add_text(text, "}\n");
    }
}

static void emit_outputs(Buffer *text, const Listing *listing) {
    emit_listing(text, listing, FOR_STEP);
    for (size_t i = 0; i < listing->results.count; i++) {
        buffer_printf(text, "call->outputs[%zu] = v%" PRIu32 "[0];\n", i,
                      listing->results.items[i]);
    }
}

void emit_step(Buffer *text, const Listing *step, const Listing *learn) {
    buffer_add_text(text, "{\nif (call->only_learns) {\n");
    emit_outputs(text, learn);
    buffer_add_text(text, "} else {\n");
    emit_outputs(text, step);
    buffer_add_text(text, "}\n}\n");
}

/* One more than the greatest index of this kind of leaf. */
static Node leaf_count(const TrialLoop *loop, Op kind) {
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

static void emit_variables(Buffer *text, const TrialLoop *loop, bool packed) {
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

static void emit_start(Buffer *text, const TrialLoop *loop, bool packed) {
    buffer_add_text(text, packed ? "{\n" : "if (run->state) {\n");
    for (size_t s = 0; !packed && s < loop->state_count; s++) {
        if (s < loop->own_state_count) {
            buffer_printf(text, "s%zu = real_of(run->state[%zu]);\n", s, s / loop->copies);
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
static void emit_chunk(Buffer *text, const TrialLoop *loop, bool packed) {
    const Node *results = loop->body.results.items;
    for (size_t i = 0; i < loop->copies; i++) {
        buffer_printf(text, "Real product%zu = real_of(1);\n", i);
    }
    for (size_t i = 0; i < loop->sum_count; i++) {
        buffer_printf(text, "Real r%zu = {0};\n", i);
    }
    buffer_printf(text, "unsigned long t = left < %zu ? left : %zu;\n", loop->trials_per_log,
                  loop->trials_per_log);
    buffer_printf(text, "for (left -= t; t > 0; t--, in += %zu) {\n",
                  loop->input_count * (packed ? LANES : 1));
    if (packed) {
        emit_listing(text, &loop->body, FOR_PACK);
    } else {
        emit_with_branches(text, &loop->body);
    }
    for (size_t s = 0; s < loop->state_count; s++) {
        buffer_printf(text, "s%zu = v%" PRIu32 ";\n", s, *results++);
    }
    for (size_t i = 0; i < loop->sum_count; i++) {
        buffer_printf(text, "r%zu += v%" PRIu32 ";\n", i, *results++);
    }
    for (size_t i = 0; i < loop->copies; i++) {
        buffer_printf(text, "product%zu *= v%" PRIu32 ";\n", i, *results++);
    }
    buffer_add_text(text, "}\n");
    for (size_t i = 0; i < loop->copies; i++) {
        buffer_printf(text, "r%zu -= op_log(product%zu);\n", i, i);
    }
    buffer_printf(text, "const Real active = %s;\n",
                  packed ? "real_of_mask(run->active >> lane)" : "real_of_bits((Word)-1)");
    for (size_t i = 0; i < loop->sum_count; i++) {
        buffer_printf(text, "real_add_to(&call->results[%zu].at[lane], op_both(active, r%zu));\n",
                      i, i);
    }
}

void emit_loop(Buffer *text, const TrialLoop *loop, bool packed) {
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
