package dev.granary.host;

import com.google.common.base.Preconditions;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.channel.Address;
import io.quarkus.runtime.configuration.DurationConverter;
import io.quarkus.runtime.configuration.MemorySizeConverter;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The {@code granary.*} system properties and environment variables, which are needed before Quarkus starts. */
public final class Settings {
    private final SmallRyeConfig config = new SmallRyeConfigBuilder()
            .addDefaultInterceptors()
            .addSystemSources()
            .build();

    public Path data() {
        return read("granary.data", "a folder", Path::of)
                .orElseThrow(() -> invalid("Set granary.data to the folder that holds the data"))
                .toAbsolutePath()
                .normalize();
    }

    Optional<Long> size(String name) {
        return read(
                name,
                "a size such as 2G",
                text -> new MemorySizeConverter().convert(text).asLongValue());
    }

    public Optional<Integer> cellCount() {
        return read("granary.cell.count", "a whole number", Integer::valueOf);
    }

    /** By default, a quarter of the data folder's disk or half of its free space, whichever is less. What is cached counts as free. */
    public long flashCacheBytes() {
        File disk = data().toFile();
        return size("granary.cell.flash-cache-size")
                .orElseGet(() -> Math.min(disk.getTotalSpace() / 4, (disk.getUsableSpace() + cachedBytes()) / 2));
    }

    private long cachedBytes() {
        return filesIn(data().resolve("cells").toFile())
                .flatMap(cell -> filesIn(new File(cell, "flash-cache")))
                .mapToLong(File::length)
                .sum();
    }

    private static Stream<File> filesIn(File folder) {
        return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
    }

    public Optional<Path> files() {
        return read("granary.files", "a folder", Path::of);
    }

    public Optional<Path> brokers() {
        return read("granary.kafka.brokers", "a folder", Path::of);
    }

    public Optional<Long> maxStagedBytes() {
        return size("granary.staging.max-file-size");
    }

    public Optional<Integer> maxSessions() {
        return read("granary.sessions.max", "a whole number", Integer::valueOf);
    }

    public Optional<Duration> sessionIdleTimeout() {
        return read("granary.sessions.idle-timeout", "a time such as 30m", DurationConverter::parseDuration);
    }

    public Optional<Duration> repairDelay() {
        return read("granary.catalog.repair-delay", "a time such as 5m", DurationConverter::parseDuration);
    }

    public Optional<Duration> scrubInterval() {
        return read("granary.catalog.scrub-interval", "a time such as 7d", DurationConverter::parseDuration);
    }

    public Optional<Long> scrubBytesPerSecond() {
        return size("granary.catalog.scrub-rate");
    }

    public Optional<Duration> retention() {
        return read("granary.catalog.retention", "a time such as 15m", DurationConverter::parseDuration);
    }

    public Optional<Duration> leaseTime() {
        return read("granary.catalog.lease-time", "a time such as 5m", DurationConverter::parseDuration);
    }

    public Optional<Duration> holdLimit() {
        return read("granary.catalog.hold-limit", "a time such as 1d", DurationConverter::parseDuration);
    }

    public Optional<Duration> auditRetention() {
        return read("granary.audit.retention", "a time such as 400d", DurationConverter::parseDuration);
    }

    public Optional<Long> auditMaxBytes() {
        return size("granary.audit.max-size");
    }

    public Optional<String> cellName() {
        return read("granary.cell.name", "a name", Function.identity());
    }

    public Address.Network catalogAddress() {
        return address("granary.catalog.address").orElse(new Address.Network("127.0.0.1", 7400));
    }

    public Address.Network catalogListen() {
        return address("granary.catalog.listen").orElseGet(this::catalogAddress);
    }

    public Address.Network cellAddress() {
        return address("granary.cell.address").orElse(new Address.Network("127.0.0.1", 7401));
    }

    public Optional<Address.Network> cellListen() {
        return address("granary.cell.listen");
    }

    /** Where Trino's workers reach a cell's HTTP port; without it, a separate cell takes no tickets. */
    public Optional<String> ticketUrl() {
        return read("granary.cell.ticket-url", "a URL such as https://cell-1:8443", text -> {
            Preconditions.checkArgument(
                    text.matches("https?://[^/@?#]+/?") && URI.create(text).getHost() != null);
            return text;
        });
    }

    public Duration snapshotLife() {
        return read("granary.snapshot-life", "a time from 1s to 24h", text -> {
                    Duration life = DurationConverter.parseDuration(text);
                    Preconditions.checkArgument(life.toSeconds() >= 1 && life.compareTo(Duration.ofDays(1)) <= 0);
                    return life;
                })
                .orElse(Duration.ofHours(2));
    }

    public Address.Network backupAddress() {
        return address("granary.backup.address").orElse(new Address.Network("127.0.0.1", 7390));
    }

    public Address.Network backupListen() {
        return address("granary.backup.listen").orElseGet(this::backupAddress);
    }

    /** For a service that reads its own settings. */
    public Optional<String> text(String name) {
        return read(name, "text", Function.identity());
    }

    /** Where other sites reach this warehouse's catalog; without it, it listens for none. */
    public Optional<Address.Network> guardAddress() {
        return address("granary.guard.address");
    }

    public Optional<Address.Network> guardListen() {
        return address("granary.guard.listen");
    }

    public Duration restartWait() {
        return read("granary.restart-wait", "a time such as 1m", DurationConverter::parseDuration)
                .orElse(Duration.ofMinutes(1));
    }

    Optional<Path> clientCertificates() {
        return read("granary.client.certificates", "a folder", Path::of);
    }

    Optional<Integer> managementPort() {
        return port("granary.management.port");
    }

    /** Where Flight SQL is served, if at all: on the same interfaces as HTTP. */
    public Optional<Address.Network> flightAddress() {
        return port("granary.flight.port")
                .map(port -> new Address.Network(
                        config.getOptionalValue("quarkus.http.host", String.class)
                                .orElse("127.0.0.1"),
                        port));
    }

    private Optional<Integer> port(String name) {
        return read(name, "a port from 1 to 65535", text -> {
            int port = Integer.parseInt(text);
            Preconditions.checkArgument(port > 0 && port <= 65_535);
            return port;
        });
    }

    private Optional<Address.Network> address(String name) {
        return read(name, "HOST:PORT", Address::parse).map(address -> {
            if (address instanceof Address.Network network) {
                return network;
            }
            throw invalid(name + " must be HOST:PORT");
        });
    }

    private <T> Optional<T> read(String name, String expected, Function<String, T> parse) {
        return config.getOptionalValue(name, String.class).map(text -> {
            try {
                return parse.apply(text);
            } catch (IllegalArgumentException | ArithmeticException | GranaryException failure) {
                throw invalid("%s must be %s, not \"%s\"".formatted(name, expected, text));
            }
        });
    }

    private static GranaryException invalid(String message) {
        return new GranaryException(ErrorCode.INVALID_CONFIGURATION, message);
    }
}
