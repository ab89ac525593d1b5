package dev.granary.operator.table.plan;

import dev.granary.operator.table.plan.TableState.Leaf;
import dev.granary.operator.table.plan.TableState.Partition;
import dev.granary.operator.table.plan.TableState.Tablespace;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Every statement that removes anything, but for an {@link Archival}. Only an {@code expireAfter} leads to one that removes rows. */
final class Expiry {
    private static final String TABLESPACE_STEP = "tablespace ";

    private Expiry() {}

    /** For the table's rule. All of a partition's rows are before its bound, however SQL has reshaped it. */
    static void drop(Draft draft, Partition partition) {
        long rows = partition.leaves().stream().mapToLong(Leaf::rows).sum();
        draft.add(step(partition.name(), rows, draft.alterTable("DROP PARTITION " + Sql.name(partition.name()))));
    }

    /** For a customer's rule. The subpartition stays, or late rows would go to the default one and outlive the rule. */
    static void truncate(Draft draft, Partition partition, Leaf leaf) {
        if (leaf.rows() != 0) {
            Step step = step(leaf.name(), leaf.rows(), draft.alterTable("TRUNCATE " + leaf.reference()));
            draft.addRewrite(step, partition, List.of(leaf));
        }
    }

    private static Step step(String name, long rows, String statement) {
        return new Step(Step.Kind.EXPIRE, rows < 0 ? name : name + " (" + rows + " rows)", List.of(statement));
    }

    static void noteTablespace(Draft draft, String name, Partition partition) {
        draft.ledger.note(TABLESPACE_STEP + name, partition.end().toString());
    }

    static void dropEmptyTablespaces(Draft draft) {
        emptyTablespaces(draft).forEach((name, end) -> {
            if (draft.isOver(end)) {
                draft.add(new Step(Step.Kind.DROP_TABLESPACE, name, List.of(dropTablespace(name))));
            }
        });
    }

    /** Those that were made for the table and hold nothing now, each with the end of its period. */
    static Map<String, LocalDateTime> emptyTablespaces(Draft draft) {
        Map<String, LocalDateTime> empty = new TreeMap<>();
        draft.ledger.under(TABLESPACE_STEP).forEach((name, end) -> {
            Tablespace tablespace = draft.state.tablespaces().get(name);
            if (tablespace != null && tablespace.leaves() == 0) {
                empty.put(name, LocalDateTime.parse(end));
            }
        });
        return empty;
    }

    /** Without INCLUDING CONTENTS, the warehouse refuses it if anything has moved in since the plan. */
    static String dropTablespace(String name) {
        return "DROP TABLESPACE IF EXISTS " + Sql.name(name);
    }
}
