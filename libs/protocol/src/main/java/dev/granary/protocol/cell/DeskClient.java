package dev.granary.protocol.cell;

import com.google.common.collect.Maps;
import dev.granary.model.placement.CellInfo;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.wire.CellServiceGrpc;
import dev.granary.protocol.wire.CellWire;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Asks cells where they take tickets, and under which key. */
public final class DeskClient {
    private static final int DEADLINE_SECONDS = 5;

    /**
     * One cell's answer.
     *
     * @param url null if it takes no tickets, and empty if it takes them on the coordinator's own port
     */
    public record Desk(@Nullable String url, TicketKey key) {}

    private final Channels channels;

    public DeskClient(Channels channels) {
        this.channels = channels;
    }

    /** Asks all at once. A cell that does not answer in time is left out. */
    public Map<CellInfo, Desk> ask(List<CellInfo> cells) {
        Map<CellInfo, CellWire.Desk> answers = Poll.of(
                cells,
                cell -> CellServiceGrpc.newFutureStub(channels.to(cell.address()))
                        .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS)
                        .describeDesk(CellWire.DeskRequest.newBuilder()
                                .setCellId(cell.id())
                                .build()));
        return Map.copyOf(Maps.transformValues(
                answers, desk -> new Desk(desk.hasUrl() ? desk.getUrl() : null, new TicketKey(desk.getKey()))));
    }
}
