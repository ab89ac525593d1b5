package dev.granary.trino;

import dev.granary.client.Authorities;
import dev.granary.client.GranaryClient;
import dev.granary.client.TicketClient;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A catalog's file. Every worker has a copy, so it only names the files of secrets, which Trino's coordinator alone reads. */
final class CatalogSettings {
    /** The extra credential with which a Trino user reads as a Granary user of their own. */
    private static final String OWN_TOKEN = "granary-token";

    private final Map<String, String> unread;
    private final URI url;
    private final @Nullable Authorities authorities;
    private final @Nullable String user;
    private final @Nullable String passwordFile;
    private final @Nullable String tokenFile;
    private final Duration dynamicFilterWait;
    private final Duration cellPatience;
    private final GranaryClient anonymous;

    CatalogSettings(Map<String, String> config) {
        unread = new HashMap<>(config);
        String address = Objects.requireNonNullElse(unread.remove("granary.url"), "");
        if (!address.matches("https?://[\\w.:\\[\\]/-]+")) {
            throw invalid("granary.url must be a URL such as https://sales.shop.svc:8443");
        }
        url = URI.create(address);
        String caFile = unread.remove("granary.ca-file");
        authorities = caFile == null ? null : Authorities.read(Path.of(caFile));
        user = unread.remove("granary.user");
        passwordFile = unread.remove("granary.password-file");
        tokenFile = unread.remove("granary.token-file");
        if ((user == null) != (passwordFile == null) || (user != null && tokenFile != null)) {
            throw invalid("Give granary.user with granary.password-file, or granary.token-file, or none of them");
        }
        dynamicFilterWait = seconds("granary.dynamic-filter-wait", 5);
        cellPatience = seconds("granary.cell-patience", 30);
        if (!unread.isEmpty()) {
            throw invalid(
                    "The granary connector has no setting " + String.join(" or ", new TreeSet<>(unread.keySet())));
        }
        anonymous = new GranaryClient(url, "", "", authorities);
    }

    Duration dynamicFilterWait() {
        return dynamicFilterWait;
    }

    /** How long a cell may be silent before another copy is tried. */
    Duration cellPatience() {
        return cellPatience;
    }

    TicketClient ticketClient() {
        return new TicketClient(url, authorities);
    }

    /** The files are read for each query, so that a new secret needs no restart. */
    GranaryClient clientFor(ConnectorSession session) {
        String own = session.getIdentity().getExtraCredentials().get(OWN_TOKEN);
        if (own != null) {
            return anonymous.as(own);
        } else if (tokenFile != null) {
            return anonymous.as(secretIn(tokenFile));
        } else if (user != null && passwordFile != null) {
            return anonymous.as(user, secretIn(passwordFile));
        }
        throw new TrinoException(
                StandardErrorCode.PERMISSION_DENIED,
                "This catalog has no Granary user of its own; give an API token as the extra credential " + OWN_TOKEN);
    }

    private Duration seconds(String name, int usual) {
        String given = Objects.requireNonNullElse(unread.remove(name), usual + "s");
        if (!given.matches("[0-9]{1,5}s")) {
            throw invalid("%s must be whole seconds, such as %ds".formatted(name, usual));
        }
        return Duration.ofSeconds(Long.parseLong(given, 0, given.length() - 1, 10));
    }

    private static String secretIn(String file) {
        try {
            return Files.readString(Path.of(file)).replaceFirst("\\R\\z", "");
        } catch (IOException failure) {
            throw new TrinoException(
                    StandardErrorCode.CONFIGURATION_UNAVAILABLE, "Trino's coordinator cannot read " + file, failure);
        }
    }

    private static TrinoException invalid(String message) {
        return new TrinoException(StandardErrorCode.CONFIGURATION_INVALID, message);
    }
}
