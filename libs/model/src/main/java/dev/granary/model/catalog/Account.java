package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a {@link User} besides a password.
 *
 * @param protectedSchema whether privileges on any table stop at this user's objects
 * @param globalName who the user is to the identity provider, in the place of a password
 * @param tablespaceId for tables that name none; null, or one that was dropped, is the warehouse's default
 * @param context by {@code NAMESPACE.ATTRIBUTE}, what SYS_CONTEXT gives the user
 */
public record Account(
        String user,
        boolean locked,
        boolean protectedSchema,
        @Nullable String globalName,
        @Nullable Long tablespaceId,
        Map<String, String> context,
        List<Token> tokens)
        implements CatalogObject {

    /** An API token, of which only a digest is kept. */
    public record Token(String name, String digest, long createdMillis, long expiresMillis) {}

    public Account {
        context = Collections.unmodifiableMap(new TreeMap<>(context));
        tokens = List.copyOf(tokens);
    }

    public static Account of(Snapshot snapshot, String user) {
        return snapshot.object(Namespace.ACCOUNT, ObjectName.global(user), Account.class)
                .orElseGet(() -> new Account(user, false, false, null, null, Map.of(), List.of()));
    }

    public static Account named(Snapshot snapshot, String user) {
        if (!snapshot.users().containsKey(user)) {
            throw new GranaryException(ErrorCode.USER_NOT_FOUND, "There is no user " + user);
        }
        return of(snapshot, user);
    }

    public static Optional<Account> withGlobalName(Snapshot snapshot, String globalName) {
        return snapshot.objects(Namespace.ACCOUNT, Account.class)
                .filter(account -> globalName.equals(account.globalName))
                .findFirst();
    }

    /** As a table holds it, which is null for the warehouse's default. */
    public @Nullable Long tablespaceIn(Snapshot snapshot) {
        return tablespaceId != null && snapshot.space().usage().containsKey(tablespaceId) ? tablespaceId : null;
    }

    public Account withState(boolean newLocked, boolean newProtected, @Nullable Long newTablespaceId) {
        return new Account(user, newLocked, newProtected, globalName, newTablespaceId, context, tokens);
    }

    public Account withCredentials(@Nullable String newGlobalName, List<Token> newTokens) {
        return new Account(user, locked, protectedSchema, newGlobalName, tablespaceId, context, newTokens);
    }

    public Account withContext(Map<String, String> changed) {
        return new Account(user, locked, protectedSchema, globalName, tablespaceId, changed, tokens);
    }

    @Override
    public Namespace namespace() {
        return Namespace.ACCOUNT;
    }

    @Override
    public ObjectName name() {
        return ObjectName.global(user);
    }
}
