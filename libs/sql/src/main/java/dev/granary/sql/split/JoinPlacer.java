package dev.granary.sql.split;

import dev.granary.model.placement.CellInfo;
import dev.granary.sql.algebra.Relations;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;

/** Places joins of data that is spread over cells. One side stays where it is, and the others come to it. */
final class JoinPlacer {
    private final Splitter splitter;
    private final Transfers transfers;
    private final JoinFilters filters;
    private final RowEstimates estimates;

    JoinPlacer(Splitter splitter, Transfers transfers, JoinFilters filters, RowEstimates estimates) {
        this.splitter = splitter;
        this.transfers = transfers;
        this.filters = filters;
        this.estimates = estimates;
    }

    /** The largest input stays, with those that are partitioned like it. */
    Placed placeInner(JoinTree joins) {
        List<Placed> inputs = joins.inputs().stream().map(splitter::place).toList();
        List<RelNode> thinned = filters.filter(joins);
        int driver = IntStream.range(0, inputs.size())
                .boxed()
                .max(Comparator.comparing((Integer i) -> !inputs.get(i).cells().isEmpty())
                        .thenComparing(i -> !inputs.get(i).duplicated())
                        .thenComparingDouble(i -> estimates.rows(thinned.get(i))))
                .orElseThrow();
        Placed receiver = inputs.get(driver);
        List<RexNode> conditions = joins.conditions();
        Set<Integer> staying = new HashSet<>(Set.of(driver));
        Map<Integer, Spread> keys = new HashMap<>(receiver.keysFrom(joins.offsetOf(driver)));
        for (int before = 0; staying.size() > before; ) {
            before = staying.size();
            for (int i = 0; i < inputs.size(); i++) {
                Map<Integer, Spread> own = inputs.get(i).keysFrom(joins.offsetOf(i));
                if (!staying.contains(i) && Colocation.links(conditions, keys, own)) {
                    staying.add(i);
                    keys.putAll(own);
                }
            }
        }
        List<RelNode> onCells = new ArrayList<>();
        List<RelNode> sent = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            if (staying.contains(i) || transfers.canStay(inputs.get(i), receiver)) {
                onCells.add(inputs.get(i).relation());
            } else {
                Placed moving = splitter.place(thinned.get(i));
                onCells.add(Colocation.routing(conditions, keys, joins.offsetOf(i), moving, receiver)
                        .<RelNode>map(routing -> transfers.routed(moving, routing))
                        .orElseGet(() -> transfers.settled(moving.whole())));
                sent.add(onCells.get(i));
            }
        }
        return transfers.isWorthSending(sent, receiver)
                ? Placed.on(receiver.cells(), joins.withInputs(onCells)).withKeys(keys)
                : Placed.anywhere(
                        joins.withInputs(thinned.stream().map(splitter::whole).toList()));
    }

    /** A side whose unmatched rows are kept must see every row that could match them, and must not be copied itself. */
    Placed placeOuter(Join join) {
        int leftWidth = Relations.width(join.getLeft());
        List<RexNode> conditions = RelOptUtil.conjunctions(join.getCondition());
        List<Integer> offsets = List.of(0, leftWidth);
        List<Placed> sides = join.getInputs().stream().map(splitter::place).toList();
        boolean full = join.getJoinType() == JoinRelType.FULL;
        int kept = join.getJoinType() == JoinRelType.RIGHT ? 1 : 0;
        int padded = 1 - kept;
        Map<Integer, Spread> keys = full ? Map.of() : sides.get(kept).keysFrom(offsets.get(kept));
        if (Colocation.links(conditions, sides.get(0).keys(), sides.get(1).keysFrom(leftWidth))) {
            List<CellInfo> cells = full
                    ? Splitter.sorted(sides.stream().flatMap(side -> side.cells().stream()))
                    : sides.get(kept).cells();
            return Placed.on(
                            cells,
                            Relations.withInputs(
                                    join, sides.stream().map(Placed::relation).toList()))
                    .withKeys(keys);
        } else if (!full && transfers.canStay(sides.get(padded), sides.get(kept))) {
            return joined(join, kept, sides.get(kept), sides.get(padded).relation())
                    .withKeys(keys);
        }
        List<Placed> thinned = new ArrayList<>(sides);
        if (!full) {
            thinned.set(
                    padded,
                    splitter.place(filters.filter(
                            join.getInput(padded),
                            join.getInput(kept),
                            Colocation.equalColumns(conditions, leftWidth, padded))));
        }
        for (int stays : List.of(kept, padded)) {
            Placed receiver = sides.get(stays);
            Placed moving = thinned.get(1 - stays);
            RelNode sent = Colocation.routing(
                            conditions, receiver.keysFrom(offsets.get(stays)), offsets.get(1 - stays), moving, receiver)
                    .<RelNode>map(routing -> transfers.routed(moving, routing))
                    .orElse(!full && stays == kept ? transfers.settled(moving.whole()) : null);
            if (sent != null && transfers.isWorthSending(List.of(sent), receiver)) {
                return joined(join, stays, receiver, sent).withKeys(stays == kept ? keys : Map.of());
            }
        }
        return Placed.anywhere(
                Relations.withInputs(join, thinned.stream().map(Placed::whole).toList()));
    }

    private static Placed joined(Join join, int stays, Placed receiver, RelNode other) {
        return Placed.on(
                receiver.cells(),
                Relations.withInputs(
                        join, stays == 0 ? List.of(receiver.relation(), other) : List.of(other, receiver.relation())));
    }
}
