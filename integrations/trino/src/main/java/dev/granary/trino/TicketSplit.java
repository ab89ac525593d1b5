package dev.granary.trino;

import dev.granary.client.TicketClient;
import io.airlift.slice.SizeOf;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;

/** Rows that any worker can read from a cell, with any one of the tickets. */
public record TicketSplit(List<TicketClient.Ticket> tickets) implements ConnectorSplit {
    @Override
    public long getRetainedSizeInBytes() {
        return SizeOf.estimatedSizeOf(tickets, ticket -> SizeOf.estimatedSizeOf(ticket.sealed()));
    }
}
