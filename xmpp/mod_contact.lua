-- Makes one account a contact of everyone who asks for their roster, as a chat app does at each login.
-- So it stays one across restarts, though no roster is on disk.

local username = module:get_option_string("contact");
if username == "" then return; end
local contact = username .. "@" .. module.host;

local function link(owner, other, name)
	local account = prosody.bare_sessions[owner];
	if account and account.roster then
		local item = account.roster[other] or { name = name, groups = {} };
		item.subscription, item.ask = "both", nil;
		account.roster[other] = item;
		account.roster[false].version = true; -- so that no app goes by a copy that it kept
	end
end

module:hook("iq/self/jabber:iq:roster:query", function(event)
	local jid = event.origin.username .. "@" .. module.host;
	if event.stanza.attr.type == "get" and jid ~= contact then
		link(jid, contact, "Waymoot guide");
		link(contact, jid);
	end
end, 10);

module:hook("resource-bind", function(event)
	if event.session.username == username then
		for jid, account in pairs(prosody.bare_sessions) do
			if account.roster and account.roster[contact] then
				link(contact, jid);
			end
		end
	end
end);
