-- Closes the connections of an account that was removed, or made anew with another password.
-- Agents know an account by its JID, so an old connection would otherwise pass for the new account.

local accounts = module:open_store("accounts");

local function salt_of(session)
	return (accounts:get(session.username) or {}).salt;
end

module:hook("authentication-success", function(event)
	event.session.login_salt = salt_of(event.session);
end);

module:add_timer(0.2, function()
	for _, session in pairs(prosody.full_sessions) do
		if session.evicted then -- one round later, so that a last reply gets through
			session:close({ condition = "not-authorized", text = "This account was removed" });
		else
			session.evicted = salt_of(session) ~= session.login_salt;
		end
	end
	return 0.2;
end);
