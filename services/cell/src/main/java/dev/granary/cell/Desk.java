package dev.granary.cell;

import com.google.protobuf.ByteString;
import dev.granary.model.error.Cancellation;
import dev.granary.protocol.cell.TicketDesk;
import dev.granary.protocol.cell.TicketKey;
import dev.granary.protocol.wire.CellWire;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where the cells of one process take tickets. Its key dies with the process, so no disk or backup holds it. */
final class Desk implements TicketDesk {
    private final TicketKey key = TicketKey.random();
    private final Map<String, CellService> cells = new ConcurrentHashMap<>();
    private volatile @Nullable String url;

    void serve(String cellId, CellService cell) {
        cells.put(cellId, cell);
    }

    void openAt(String address) {
        url = address;
    }

    CellWire.Desk describe() {
        String known = url;
        CellWire.Desk.Builder desk = CellWire.Desk.newBuilder().setKey(key.bytes());
        return (known == null ? desk : desk.setUrl(known)).build();
    }

    @Override
    public void redeem(byte[] ticket, Consumer<ByteString> receiver, Cancellation cancellation) {
        TicketKey.Opened allowed = key.open(ticket, Instant.now());
        Objects.requireNonNull(cells.get(allowed.cellId())).runPiece(allowed.fragment(), receiver, cancellation);
    }
}
