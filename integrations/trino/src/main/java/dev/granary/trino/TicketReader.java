package dev.granary.trino;

import dev.granary.client.RowStream;
import dev.granary.client.TicketClient;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Reads a split from the first of its cells that gives all of it. Copies give their rows in different orders, so none is
 * handed on until the last has arrived.
 */
final class TicketReader implements AutoCloseable {
    /** Four times what the coordinator aims at. A split that is larger still goes on as a stream, which fails with its cell. */
    private static final long MAX_HELD_BYTES = 128 << 20;

    private static final Duration LAST_PATIENCE = Duration.ofMinutes(10);
    private static final Duration SUSPICION = Duration.ofMinutes(1);

    private final TicketClient client;
    private final Duration patience;
    private final Map<String, Long> failedAtByCell = new ConcurrentHashMap<>();

    TicketReader(TicketClient client, Duration patience) {
        this.client = client;
        this.patience = patience;
    }

    ArrowPages read(
            List<TicketClient.Ticket> tickets, Function<RowStream, ArrowPages> pagesOf, Cancellation cancellation) {
        failedAtByCell.values().removeIf(failedAt -> System.nanoTime() - failedAt > SUSPICION.toNanos());
        Set<String> suspects = Set.copyOf(failedAtByCell.keySet());
        Iterator<TicketClient.Ticket> untried = tickets.stream()
                .sorted(Comparator.comparing(ticket -> suspects.contains(ticket.cell())))
                .iterator();
        while (true) {
            TicketClient.Ticket ticket = untried.next();
            try {
                ArrowPages pages = pagesOf.apply(
                        client.redeem(ticket, untried.hasNext() ? patience : LAST_PATIENCE, cancellation));
                pages.readAhead(MAX_HELD_BYTES);
                return pages;
            } catch (GranaryException failure) {
                if (cancellation.isCancelled() || !untried.hasNext()) {
                    throw failure;
                } else if (failure.code() == ErrorCode.UNAVAILABLE) {
                    failedAtByCell.put(ticket.cell(), System.nanoTime());
                }
            }
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
