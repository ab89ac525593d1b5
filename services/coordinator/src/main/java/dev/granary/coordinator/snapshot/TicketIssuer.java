package dev.granary.coordinator.snapshot;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Faults;
import dev.granary.model.placement.Placement;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.cell.DeskClient;
import dev.granary.protocol.cell.Replicas;
import dev.granary.sql.plan.PiecePlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** Cuts a plan into splits, and seals a ticket for each good copy of each. */
public final class TicketIssuer {
    private static final long MAX_BYTES = 32 << 20;

    /**
     * Leave to read a split on one cell.
     *
     * @param url empty for the coordinator's own
     */
    public record Ticket(String cell, String url, String sealed) {}

    /** Each of its tickets gives the same rows. The first is for the cell that caches them. */
    public record Split(List<Ticket> tickets) {}

    private final Replicas replicas;
    private final DeskClient desks;

    public TicketIssuer(Replicas replicas, DeskClient desks) {
        this.replicas = replicas;
        this.desks = desks;
    }

    /** Splits that follow each other are on different cells, so that a reader who goes in order keeps them all busy. */
    public List<Split> issue(PiecePlan plan, OptionalLong limit, Execution execution, Instant expiry) {
        Copies copies = new Copies(
                execution.state().placement(), execution.transaction().state().placement());
        Map<List<CellInfo>, List<Segment>> byHolders = plan.driving().segments().stream()
                .collect(Collectors.groupingBy(
                        segment -> copies.holdersOf(segment.id()), LinkedHashMap::new, Collectors.toList()));
        Map<List<CellInfo>, Iterator<PiecePlan.Piece>> waiting = new LinkedHashMap<>();
        byHolders.forEach(
                (holders, segments) -> waiting.put(holders, plan.cut(segments).iterator()));
        List<Split> splits = new ArrayList<>();
        long bytes = 0;
        while (!waiting.isEmpty()) {
            execution.cancellation().throwIfCancelled();
            for (Map.Entry<List<CellInfo>, Iterator<PiecePlan.Piece>> group : waiting.entrySet()) {
                PiecePlan.Piece piece = group.getValue().next();
                List<CellInfo> holders = group.getKey();
                List<Ticket> tickets = new ArrayList<>();
                for (CellInfo cell : holders) {
                    List<CellInfo> triedBefore = holders.subList(0, tickets.size());
                    Fragment fragment = plan.fragment(
                                    piece, tickets.isEmpty(), id -> copies.lenderOf(id, cell, triedBefore), limit)
                            .with(execution.share());
                    DeskClient.Desk desk = Objects.requireNonNull(copies.answers.get(cell));
                    byte[] sealed = desk.key().seal(cell.id(), fragment, expiry);
                    bytes += sealed.length;
                    tickets.add(new Ticket(
                            cell.id(),
                            Objects.requireNonNull(desk.url()),
                            Base64.getEncoder().encodeToString(sealed)));
                }
                splits.add(new Split(tickets));
            }
            if (bytes > MAX_BYTES) {
                throw new GranaryException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "The tickets for this scan would be over 32 MiB; read fewer partitions at once");
            }
            waiting.values().removeIf(pieces -> !pieces.hasNext());
        }
        return splits;
    }

    /** Where a snapshot's segments can be read now. */
    private final class Copies {
        private final Placement held;
        private final Placement latest;
        private final Faults faults;
        private final Map<CellInfo, DeskClient.Desk> answers;

        Copies(Placement held, Placement latest) {
            this.held = held.withRoster(latest.roster());
            this.latest = latest;
            List<CellInfo> cells = latest.roster().cells();
            this.faults = replicas.faults(latest.roster()).equals(Faults.NONE) ? Faults.NONE : replicas.probe(cells);
            this.answers = desks.ask(cells.stream().filter(faults::isUp).toList());
        }

        /** The cells that take tickets for it. */
        List<CellInfo> holdersOf(String segmentId) {
            List<CellInfo> readable = readable(segmentId);
            List<CellInfo> open = readable.stream()
                    .filter(cell -> Objects.requireNonNull(answers.get(cell)).url() != null)
                    .toList();
            if (open.isEmpty()) {
                throw new GranaryException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cell %s takes no tickets. Set granary.cell.ticket-url on every cell, or spec.trino on Kubernetes"
                                .formatted(readable.get(0).id()));
            }
            return open;
        }

        /** A ticket is used when those before it have failed, so it does not borrow from their cells if it can help it. */
        CellInfo lenderOf(String segmentId, CellInfo borrower, List<CellInfo> triedBefore) {
            return Collections.min(
                    readable(segmentId),
                    Comparator.comparing((CellInfo cell) -> !cell.equals(borrower))
                            .thenComparing(triedBefore::contains));
        }

        private List<CellInfo> readable(String segmentId) {
            List<CellInfo> all = (latest.locations().containsKey(segmentId) ? latest : held).cellsOf(segmentId);
            List<CellInfo> good = all.stream()
                    .filter(cell -> answers.containsKey(cell) && faults.canRead(cell, segmentId))
                    .toList();
            if (good.isEmpty()) {
                throw new GranaryException(
                        ErrorCode.UNAVAILABLE,
                        "Segment %s cannot be read: its copies on %s are damaged or cannot be reached"
                                .formatted(
                                        segmentId,
                                        all.stream().map(CellInfo::id).collect(Collectors.joining(" and "))));
            }
            return good;
        }
    }
}
