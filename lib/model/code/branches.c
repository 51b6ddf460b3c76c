#include "model/code/branches.h"

#include "base/memory.h"

static uint32_t tested_input(const Listing *listing, const Instruction *instruction) {
    if (instruction->op != OP_SELECT) {
        return NO_BRANCH;
    }
    const Instruction *test = &listing->instructions[instruction->operands[0]];
    return test->op == OP_INPUT ? test->operands[0] : NO_BRANCH;
}

/* What is needed in two places goes in neither. */
static void need(Placement *place, bool *is_needed, uint32_t input, Side side) {
    const bool agrees = !*is_needed || (place->input == input && place->side == side);
    place->input = agrees ? input : NO_BRANCH;
    place->side = agrees ? side : SIDE_BOTH;
    *is_needed = true;
}

/* Branches are not nested: a choice within one is left to the compiler. */
static void find_sides(const Listing *listing, Placement *places) {
    OWNED bool *is_needed = NEW(bool, listing->count);
    for (size_t i = 0; i < listing->results.count; i++) {
        const Node result = listing->results.items[i];
        need(&places[result], &is_needed[result], NO_BRANCH, SIDE_BOTH);
    }
    for (size_t i = listing->count; i-- > 0;) {
        const Instruction *instruction = &listing->instructions[i];
        Placement *place = &places[i];
        place->instruction = (Node)i;
        if (place->input == NO_BRANCH) {
            place->input = tested_input(listing, instruction);
        }
        const bool forks = place->input != NO_BRANCH && place->side == SIDE_BOTH;
        for (size_t k = 0; k < op_operand_count(instruction->op); k++) {
            const Node operand = instruction->operands[k];
            const Side side = k == 1 ? SIDE_YES : SIDE_NO;
            need(&places[operand], &is_needed[operand], place->input, forks ? side : place->side);
        }
    }
}

static int compare_places(const void *first, const void *second) {
    const Placement *a = first;
    const Placement *b = second;
    if (a->round != b->round) {
        return a->round < b->round ? -1 : 1;
    }
    if (a->input != b->input) { /* NO_BRANCH wraps round, and comes first */
        return a->input + 1 < b->input + 1 ? -1 : 1;
    }
    return a->instruction < b->instruction ? -1 : 1;
}

/* Each instruction runs as soon as it can, but one on a side waits for its first user. */
static void find_rounds(const Listing *listing, Placement *places) {
    for (size_t i = 0; i < listing->count; i++) {
        const Instruction *instruction = &listing->instructions[i];
        for (size_t k = 0; k < op_operand_count(instruction->op); k++) {
            const Placement *operand = &places[instruction->operands[k]];
            const uint32_t round =
                operand->round + (operand->input != NO_BRANCH && operand->input != places[i].input);
            places[i].round = round > places[i].round ? round : places[i].round;
        }
    }
    OWNED bool *is_moved = NEW(bool, listing->count);
    for (size_t i = listing->count; i-- > 0;) {
        const Instruction *instruction = &listing->instructions[i];
        for (size_t k = 0; k < op_operand_count(instruction->op); k++) {
            const Node operand = instruction->operands[k];
            if (places[operand].side != SIDE_BOTH &&
                (!is_moved[operand] || places[i].round < places[operand].round)) {
                places[operand].round = places[i].round;
                is_moved[operand] = true;
            }
        }
    }
}

Placement *branches_place(const Listing *listing) {
    Placement *places = NEW(Placement, listing->count);
    find_sides(listing, places);
    find_rounds(listing, places);
    qsort(places, listing->count, sizeof *places, compare_places);
    return places;
}
