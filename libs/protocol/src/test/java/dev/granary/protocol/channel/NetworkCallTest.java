package dev.granary.protocol.channel;

import static dev.granary.protocol.channel.Receipts.ANY_PORT;
import static dev.granary.protocol.channel.Receipts.SECRET;
import static dev.granary.protocol.channel.Receipts.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.LoopbackPorts;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NetworkCallTest {
    @AutoClose
    private final Channels channels = new Channels(() -> SECRET);

    @Test
    void anErrorKeepsItsCodeAndMessage() {
        String message = "Line 1: \"é🌾\"\n100% " + "x".repeat(20_000);
        try (ServiceServer server = serve(ANY_PORT, () -> {
            throw new GranaryException(ErrorCode.INVALID_NUMBER, message);
        })) {
            assertThatThrownBy(() -> ask(channels, server))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_NUMBER)
                    .hasMessage(message);
        }
    }

    @Test
    void theTextOfOtherFailuresStaysInTheService() {
        try (ServiceServer server = serve(ANY_PORT, () -> {
            throw new IllegalStateException("private detail");
        })) {
            assertThatThrownBy(() -> ask(channels, server))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.INTERNAL_ERROR)
                    .hasMessageNotContaining("private detail");
        }
    }

    @Test
    void reachesARestartedServiceWithoutBackingOff() throws InterruptedException {
        ServiceServer first = serve(new Address.Network("127.0.0.1", LoopbackPorts.reserve()), () -> "first");
        assertThat(ask(channels, first)).isEqualTo("first");
        first.close();
        assertThatThrownBy(() -> ask(channels, first)).isInstanceOf(GranaryException.class);
        assertThatThrownBy(() -> ask(channels, first)).hasMessage("The catalog cannot be reached");
        // gRPC fails the call first, and notes the channel's state just after. Its first back-off is about a second.
        Thread.sleep(300);

        try (ServiceServer second = serve(Address.parse(first.address()), () -> "second")) {
            assertThat(ask(channels, second)).isEqualTo("second");
        }
    }

    @Test
    void refusesBadSettings() {
        assertThatThrownBy(() -> new ServiceSecret("short")).hasMessageContaining("at least 16 characters");
        assertThatThrownBy(() -> channels.to("localhost")).hasMessageContaining("write HOST:PORT");
        assertThatThrownBy(() -> channels.to("localhost:70000")).hasMessageContaining("write HOST:PORT");
    }

    private static ServiceServer serve(Address address, Supplier<String> receipt) {
        return Receipts.serve(address, SECRET, receipt);
    }
}
