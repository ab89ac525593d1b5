package dev.granary.backup.repository;

import com.google.protobuf.ByteString;
import dev.granary.backup.BackupSettings;
import dev.granary.backup.job.Job;
import dev.granary.backup.store.Store;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.codec.ModelCodec;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Opens repositories: any for reading, and for writing only those of the service's own database. */
public final class Repositories {
    static final String HEADER = "repository.json";

    private static final Logger LOG = Logger.getLogger(Repositories.class.getName());
    private static final int LAYOUT = 1;

    /** The one file that is never encrypted. */
    record Header(int layout, String databaseId, Cipher.@Nullable WrappedKey encryption) {}

    private final Function<String, Store> stores;
    private final @Nullable String passphrase;
    private final Supplier<Lease.Holder> holder;

    /** @param serviceId the same after a restart, and no other running service's */
    public Repositories(Function<String, Store> stores, @Nullable String passphrase, Supplier<String> serviceId) {
        this.stores = stores;
        this.passphrase = passphrase;
        Set<String> leases = ConcurrentHashMap.newKeySet();
        holder = () -> new Lease.Holder(serviceId.get(), leases);
    }

    /** No prune runs until the repository is closed, unless it cannot be written to. */
    public Repository read(String location, Job job) {
        Repository repository = peek(location);
        try {
            repository.holdUntilClosed(job);
        } catch (GranaryException failure) {
            // A read-only disk or key must do for a restore. A prune can then fail it, but not make it wrong.
            if (failure.code() != ErrorCode.REPOSITORY_UNAVAILABLE) {
                repository.close();
                throw failure;
            }
            LOG.info("Reading without a lease. " + failure.getMessage());
        }
        return repository;
    }

    /** Writes nothing, so files may vanish meanwhile. */
    public Repository peek(String location) {
        return open(location, store -> unlock(store, headerOf(store)));
    }

    /** An existing repository of this database. */
    public Repository own(String location, String databaseId) {
        return open(location, store -> unlockOwn(store, databaseId));
    }

    /** Makes the repository if there is none, encrypted if the service has a passphrase. */
    public Repository ownOrNew(String location, String databaseId) {
        return open(location, store -> {
            if (store.size(HEADER).isEmpty()) {
                create(store, databaseId);
            }
            return unlockOwn(store, databaseId);
        });
    }

    private Repository open(String location, Function<Store, Repository> opener) {
        Store store = stores.apply(location);
        try {
            return opener.apply(store);
        } catch (RuntimeException failure) {
            store.close();
            throw failure;
        }
    }

    private void create(Store store, String databaseId) {
        // Another database's files, or those under a lost key, must not pass for this one's.
        if (Repository.FOLDERS.stream().anyMatch(folder -> !store.list(folder).isEmpty())
                && store.size(HEADER).isEmpty()) {
            throw new GranaryException(
                    ErrorCode.REPOSITORY_DAMAGED,
                    "%s has a repository's folders but no %s; put that back, or choose another place"
                            .formatted(store.location(), HEADER));
        }
        Header header =
                new Header(LAYOUT, databaseId, passphrase == null ? null : Cipher.newKey(passphrase, databaseId));
        store.putIfAbsent(HEADER, ModelCodec.encode(header));
    }

    private Repository unlockOwn(Store store, String databaseId) {
        Header header = headerOf(store);
        if (!header.databaseId().equals(databaseId)) {
            throw new GranaryException(
                    ErrorCode.FOREIGN_REPOSITORY,
                    "%s belongs to another database, so this one may only read it. A restored warehouse needs a repository of its own"
                            .formatted(store.location()));
        } else if (header.encryption() == null && passphrase != null) {
            throw new GranaryException(
                    ErrorCode.WRONG_PASSPHRASE,
                    "%s is not encrypted, but %s is set; choose a new place for encrypted backups"
                            .formatted(store.location(), BackupSettings.PASSPHRASE_VARIABLE));
        }
        return unlock(store, header);
    }

    private Repository unlock(Store store, Header header) {
        Cipher cipher = null;
        if (header.encryption() != null) {
            if (passphrase == null) {
                throw new GranaryException(
                        ErrorCode.WRONG_PASSPHRASE,
                        "%s is encrypted; give the backup service its passphrase in %s"
                                .formatted(store.location(), BackupSettings.PASSPHRASE_VARIABLE));
            }
            cipher = Cipher.unlock(header.encryption(), passphrase, header.databaseId())
                    .orElseThrow(() -> new GranaryException(
                            ErrorCode.WRONG_PASSPHRASE,
                            "%s is not the passphrase of %s"
                                    .formatted(BackupSettings.PASSPHRASE_VARIABLE, store.location())));
        }
        return new Repository(store, header, cipher, holder);
    }

    static Header headerOf(Store store) {
        ByteString bytes = store.read(HEADER)
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.BACKUP_NOT_FOUND,
                        "There is no repository at %s: it has no %s".formatted(store.location(), HEADER)));
        // The layout is read first and alone, since a later one may have other fields, which are no damage.
        Map<?, ?> fields = Repository.decode(store, HEADER, bytes, Map.class);
        if (fields.get("layout") instanceof Integer layout && layout != LAYOUT) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED,
                    "%s has layout %d, and this Granary reads layout %d; upgrade it"
                            .formatted(store.location(), layout, LAYOUT));
        }
        return Repository.decode(store, HEADER, bytes, Header.class);
    }
}
