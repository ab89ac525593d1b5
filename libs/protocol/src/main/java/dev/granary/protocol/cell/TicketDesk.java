package dev.granary.protocol.cell;

import com.google.protobuf.ByteString;
import dev.granary.model.error.Cancellation;
import java.util.function.Consumer;

/** Runs what tickets allow. */
public interface TicketDesk {
    /** Sends a ticket's rows as an Arrow IPC stream. If it throws, the stream has no end marker. */
    void redeem(byte[] ticket, Consumer<ByteString> receiver, Cancellation cancellation);
}
