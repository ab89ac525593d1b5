package dev.granary.coordinator.kafka;

import com.google.common.collect.Maps;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** The Kafka clusters that a coordinator may reach. Each has a file of client properties, which only its operator sees. */
public final class Brokers {
    private final Path folder;

    public Brokers(Path folder) {
        this.folder = folder;
    }

    /** It is read for each connection, so that a new password needs no restart. */
    Map<String, Object> settingsOf(String broker) {
        Properties properties = new Properties();
        try (Reader file = Files.newBufferedReader(folder.resolve(broker + ".properties"))) {
            properties.load(file);
        } catch (IOException | IllegalArgumentException unreadable) {
            throw new GranaryException(
                    ErrorCode.BROKER_FAILED,
                    "Broker %s is not configured: the coordinator cannot read %s.properties in the folder granary.kafka.brokers"
                            .formatted(broker, broker),
                    unreadable);
        }
        return new HashMap<>(Maps.fromProperties(properties));
    }
}
