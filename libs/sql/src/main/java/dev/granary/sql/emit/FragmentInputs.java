package dev.granary.sql.emit;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import dev.granary.model.fragment.Fragment;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Supplied;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;

/** The earlier stages whose rows one fragment reads. */
final class FragmentInputs {
    private final StageEmitter stages;
    private final Map<Integer, Stage> byId = new HashMap<>();
    private final Multimap<RelNode, StageEmitter.Emitted> emitted = ArrayListMultimap.create();
    private final Set<RelNode> unordered;
    private boolean written;

    FragmentInputs(StageEmitter stages, Set<RelNode> unordered) {
        this.unordered = unordered;
        this.stages = stages;
    }

    Map<Integer, Stage> byId() {
        return byId;
    }

    /** From now on the fragment is only written in other ways, which find the rows that it has asked for already. */
    void written() {
        written = true;
    }

    /** Reads a {@link Gather} or {@link Supplied} rows. */
    Block read(RelNode relation, ImmutableBitSet needed, FragmentText text) {
        StageEmitter.Emitted gathered = emitted.get(relation).stream()
                .filter(earlier -> written
                        && needed.toList().stream()
                                .allMatch(i -> earlier.columns().get(i) != null))
                .findFirst()
                .orElseGet(() -> relation instanceof Supplied supplied
                        ? stages.supply(supplied, needed)
                        : stages.stage((Gather) relation, needed, false));
        emitted.put(relation, gathered);
        // A view or WITH query that is used twice runs once.
        int id = byId.entrySet().stream()
                .filter(input -> input.getValue().equals(gathered.stage())
                        || input.getValue().servesFor(gathered.stage()))
                .mapToInt(Map.Entry::getKey)
                .findFirst()
                .orElse(byId.size());
        byId.putIfAbsent(id, gathered.stage());
        if (unordered.contains(relation)) {
            text.allowAnyOrderOf(id);
        }
        return Block.reading(text.hole(cell -> new Fragment.Input(id)), gathered.columns(), text.newAlias());
    }
}
