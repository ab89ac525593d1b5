package dev.granary.coordinator.link;

import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.statement.Features;
import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.Rights;
import dev.granary.sql.link.LinkAddress;
import dev.granary.sql.link.RemoteScan;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Properties;
import java.util.function.Consumer;

/** Opens database links for a coordinator's statements. */
public final class Links {
    private final Path aliases;
    private final AllowedHosts hosts;
    private final WarehouseKeys keys;
    private final TempFolder tempFolder;

    /** The aliases are a properties file of names and addresses, which is read at each use and need not exist. */
    public Links(Path aliases, AllowedHosts hosts, WarehouseKeys keys, TempFolder tempFolder) {
        this.keys = keys;
        this.hosts = hosts;
        this.aliases = aliases;
        this.tempFolder = tempFolder;
    }

    public static void addTo(Features features) {
        features.source(
                RemoteScan.class,
                (scan, positions, names, execution) -> execution.links().prepare(scan, positions, names, execution));
    }

    /** Each link that the statement opens is given to closeAtEnd. */
    public OpenLinks forStatement(
            String sql, Snapshot snapshot, Cancellation cancellation, Consumer<Runnable> closeAtEnd) {
        return new OpenLinks(
                link -> {
                    cancellation.throwIfCancelled();
                    LinkAddress address = addressOf(link, snapshot);
                    Source source = address.product() == LinkAddress.Product.POSTGRESQL
                            ? new PostgresSource(keys.unseal(link), address, cancellation)
                            : new GranarySource(keys.unseal(link), address, sql, cancellation);
                    closeAtEnd.accept(source::close);
                    return source;
                },
                hosts,
                tempFolder);
    }

    private LinkAddress addressOf(DatabaseLink link, Snapshot snapshot) {
        if (!LinkAddress.isAlias(link.address())) {
            LinkAddress address = LinkAddress.parse(link.address());
            String owner = link.name().schema();
            hosts.require(
                    address, owner.equals(DatabaseLink.PUBLIC) || new Rights(snapshot, owner).reaches(BuiltIn.DBA));
            return address;
        }
        Properties known = new Properties();
        try (Reader file = Files.newBufferedReader(aliases)) {
            known.load(file);
        } catch (NoSuchFileException none) {
            throw unresolved(link);
        } catch (IOException | IllegalArgumentException failure) {
            throw new GranaryException(
                    ErrorCode.LINK_FAILED,
                    aliases.getFileName() + " in the coordinator's data folder cannot be read",
                    failure);
        }
        return LinkAddress.parse(known.stringPropertyNames().stream()
                .filter(link.address()::equalsIgnoreCase)
                .findFirst()
                .map(known::getProperty)
                .orElseThrow(() -> unresolved(link))
                .strip());
    }

    private GranaryException unresolved(DatabaseLink link) {
        return new GranaryException(
                ErrorCode.LINK_FAILED,
                "Database link %s uses '%s', which is not in %s in the coordinator's data folder; add a line such as %s=postgresql://host:5432/database"
                        .formatted(link.name().name(), link.address(), aliases.getFileName(), link.address()));
    }
}
